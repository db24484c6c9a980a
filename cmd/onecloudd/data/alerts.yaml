# The system alerts of the monitor service. Unless an entry says otherwise, its database is `telegraf`, its level
# `fatal`, and its function and reduction `last`. `extra` goes to the top of the request.
# To retire an alert, remove its entry: onecloudd then deletes it from the platforms where it maintained it.
- name: cpu.usage_active
  description: A host's processors are busy
  measurement: cpu
  fields: [usage_active]
  function: mean
  reduce: avg
  comparator: ">="
  threshold: 90
- name: mem.available
  description: A host is short of memory
  measurement: mem
  fields: [available]
  function: mean
  reduce: avg
  comparator: "<="
  threshold: 524288000
- name: disk.free/total
  description: A host is short of disk space
  measurement: disk
  fields: [free, total]
  ratio: true
  comparator: "<="
  threshold: 0.2
  tags: {path: [/, /opt]}
  extra: {from: 5m}
- name: disk.inodes_free/inodes_total
  description: A host is short of inodes
  measurement: disk
  fields: [inodes_free, inodes_total]
  ratio: true
  comparator: "<="
  threshold: 0.15
  tags: {path: [/]}
  tagCondition: AND
  extra: {from: 5m}
- name: smart_device.exit_status
  description: A disk fails its SMART check
  measurement: smart_device
  fields: [health_ok]
  comparator: "=="
  threshold: 0
- name: host_raid.adapter
  description: A RAID array is damaged
  measurement: host_raid
  fields: [adapter, status, slot]
  alias: true
  comparator: ">="
  threshold: 0
  tags: {status: [offline, failed, degraded, out of sync]}
  extra: {from: 5m, no_data_state: ok, get_point_str: true}
- name: cloudaccount_balance.balance
  description: A cloud account is short of money
  level: important
  database: meter_db
  measurement: cloudaccount_balance
  fields: [balance]
  function: mean
  comparator: "<="
  threshold: 100
  tags: {brand: [Aliyun]}
- name: system.uptime
  description: A host sends no metrics
  level: important
  measurement: system
  fields: [uptime]
  conditionType: nodata_query
  comparator: "=="
  threshold: 0
  extra: {from: 3m, interval: 1m}
- name: process.zombies
  description: A host has many zombie processes
  measurement: processes
  fields: [zombies]
  groupBy: host_id
  comparator: ">="
  threshold: 10
  extra: {from: 5m}
- name: process.total
  description: A host has very many processes
  measurement: processes
  fields: [total]
  groupBy: host_id
  comparator: ">="
  threshold: 20000
  extra: {from: 5m}
