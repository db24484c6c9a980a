# Keystone's policies and roles. A name may hold {a,b}, which stands for each of its choices.

# Each family gives an admin, an editor and a viewer policy, at each level from `system` down to `lowest`.
# A resource is SERVICE.RESOURCE. `readOnly` ones allow only get and list, in every variant.
families:
  - {name: "", lowest: project, resources: ["*.*"]}
  - {name: compute, lowest: project, resources: ["{compute,image,k8s}.*"]}
  - name: server
    lowest: project
    resources:
      - compute.{servers,servertemplates,instancegroups,disks,networks,eips,snapshots,instance_snapshots}
      - compute.scaling{groups,activities,policies}
      - compute.snapshot{policies,policycaches,policydisks}
      - compute.secgroup{s,caches,rules}
      - image.*
    readOnly: [compute.isolated_devices]
  - name: loadbalancer
    lowest: project
    resources:
      - compute.loadbalancer{s,acls,agents,backendgroups,backends,certificates,clusters,listenerrules,listeners,networks}
    readOnly: [compute.networks]
  - {name: oss, lowest: project, resources: [compute.buckets]}
  - name: dbinstance
    lowest: project
    resources: ["compute.dbinstance{s,_skus,accounts,backups,databases,networks,parameters,privileges}"]
  - {name: elasticcache, lowest: project, resources: ["compute.elasticcache{s,accounts,acls,backups,parameters,skus}"]}
  - {name: meter, lowest: project, resources: ["{meter,suggestion}.*", notify.receivers]}
  - {name: image, lowest: project, resources: [image.*]}
  - {name: monitor, lowest: project, resources: [monitor.*]}
  - {name: container, lowest: project, resources: [k8s.*]}
  - name: host
    lowest: domain
    resources: ["compute.{hosts,isolated_devices,hostwires,hoststorages}", "compute.baremetal{agents,networks,events}"]
  - {name: storage, lowest: domain, resources: [compute.storages]}
  - name: network
    lowest: domain
    resources:
      - compute.{vpcs,globalvpcs,vpc_peering_connections,wires,networks,reservedips,route_tables,eips,dnsrecords}
      - compute.nat{dentries,gateways,sentries}
      - compute.networkinterface{s,networks}
      - compute.dns_{recordsets,trafficpolicies,zonecaches,zones}
  - {name: snapshotpolicy, lowest: domain, resources: ["compute.snapshot{policies,policydisks}"]}
  - {name: secgroup, lowest: domain, resources: ["compute.secgroup{s,rules}"]}
  - {name: identity, lowest: domain, resources: [identity.*]}
  - name: cloudid
    lowest: domain
    resources: ["compute.cloud{accounts,providers}", "identity.{users,projects,roles}", cloudid.*]
  - {name: cloudaccount, lowest: domain, resources: ["compute.cloud{accounts,providers,providerquotas,providerregions}"]}
  - name: projectresource
    lowest: domain
    resources: ["compute.{,project_,region_,zone_}quotas", image.image_quotas, "identity.{projects,roles,policies}"]
  - name: domainresource
    lowest: system
    resources: ["compute.{domain,infras}_quotas", "identity.{domains,identity_quotas,projects,roles,policies,users,groups}"]
  - {name: notify, lowest: system, resources: [notify.*]}

# What each variant may do with a resource. + allows and - denies.
variants:
  admin: [+]
  editor: ["+*", "-{create,delete}", "+perform.*", "-perform.{purge,clone}"]
  viewer: ["-*", "+{get,list}"]

# Further actions that an editor may not perform, wherever its policy covers the resource.
editorExceptions:
  compute.servers: "{snapshot-and-clone,createdisk,create-eip,create-backup,save-image,delete-disk,delete-eip,delete-backup}"
  compute.buckets: "{upload,delete}"
  k8s.kubeclusters: "{add,delete}-machines"

# Policies that list their rules. The level at the start of a name gives the scope, which is otherwise `project`.
policies:
  - names: "{sys,domain,project}-dashboard"
    rules:
      - -compute.{dashboard,capabilities,usages}.*
      - -compute.{,zone_,region_,project_,domain_,infras_}quotas.*
      - +compute.dashboard.get
      - +compute.capabilities.list
      - +compute.usages.{get,list}
      - +compute.{,zone_,region_,project_,domain_,infras_}quotas.{get,list}
      - -image.{usages,image_quotas}.*
      - +image.{usages,image_quotas}.{get,list}
      - -identity.{usages,identity_quotas,projects}.*
      - +identity.{usages,identity_quotas}.{get,list}
      - +identity.projects.list
      - -meter.bill_conditions.*
      - +meter.bill_conditions.list
      - -monitor.{alertrecords,alertresources,nodealerts,monitorresourcealerts,unifiedmonitors}.*
      - +monitor.{alertrecords,alertresources,nodealerts}.list
      - +monitor.monitorresourcealerts.{get,list}
      - +monitor.unifiedmonitors.perform
      - -notify.{notifications,robots,receivers}.*
      - +notify.{notifications,robots,receivers}.{get,list}
      - -{devtool.scriptapplyrecords,yunionconf.scopedpolicybindings,suggestion.suggestsysalerts}.*
      - +{devtool.scriptapplyrecords,yunionconf.scopedpolicybindings,suggestion.suggestsysalerts}.{get,list}
  - names: "{sys,domain}-opsadmin"
    rules:
      - -{*,compute}.events.*
      - -{*,compute}.events.list.{*,splitable}
      - +{compute,image,monitor}.*.*
      - -{image,identity,monitor}.events.*
      - -compute.{dynamicschedtags,recyclebins,secgroups}.*
      - +compute.secgroups.{get,list}
      - +compute.servers.{*,perform.*}
      - -compute.servers.perform.{start,stop,change-owner}
      - -compute.servers.perform.{add,set,revoke,revoke-admin,assign,assign-admin}-secgroup
      - -identity.{*,users}.*
      - +identity.{*,users}.{get,list}
      - +identity.users.create
      - -log.actions.list.{*,splitable}
  - names: "{sys,domain}-secadmin"
    rules:
      - -{*,compute,notify,identity,image}.events.*
      - -{compute,image,log}.*.*
      - +{compute,image,log}.*.{get,list}
      - +compute.{dynamicschedtags,recyclebins,secgroups,secgrouprules}.*
      - +compute.recyclebins.{get,list}
      - -compute.{schedpolicies,schedtags,disks,servers}.*
      - +compute.{disks,servers}.{delete,list}
      - +compute.{disks.get,servers.get.*}
      - -compute.servers.get.vnc
      - +image.*.delete
      - -{compute.disks,compute.servers,image.*,log.*}.perform.*
      - +{compute.disks,compute.servers,image.*}.perform.{change-owner,purge}
      - +compute.servers.perform.{add,set,revoke,revoke-admin,assign,assign-admin}-secgroup
      - +{notify,identity,yunionconf}.*.*
      - +identity.users.*
      - -identity.users.create
      - +log.*.perform.purge-splitable
  - names: "{sys,domain}-adtadmin"
    rules: ["-{*,log,identity}.*.*", "+*.events.*", "+log.*.{get,list}", "-log.*.perform.*", "+log.*.perform.purge-splitable"]
  - names: normal-user
    rules:
      - -{compute.*,image.images}.*
      - +{compute.*,image.images}.{get,list}
      - +compute.servers.*
      - -compute.servers.delete
      - -compute.servers.perform.{clone,snapshot-and-clone,purge}
      - -compute.servers.perform.change-{ipaddr,bandwidth,config,owner,disk-storage}

renamed: {sys-admin: sysadmin}

roles:
  - {name: admin, private: true, project: system, policies: [sysadmin]}
  - {name: fa, private: true, policies: [sys-meter-admin, sys-dashboard]}
  - {name: domainadmin, policies: [domain-admin]}
  - {name: project_owner, policies: [project-admin]}
  - {name: normal_user, policies: [normal-user]}
  - {name: sys_opsadmin, policies: [sys-opsadmin]}
  - {name: sys_secadmin, policies: [sys-secadmin]}
  - {name: sys_adtadmin, policies: [sys-adtadmin]}
  - {name: domain_opsadmin, policies: [domain-opsadmin]}
  - {name: domain_secadmin, policies: [domain-secadmin]}
  - {name: domain_adtadmin, policies: [domain-adtadmin]}
  - {name: domainfa, policies: [domain-meter-admin, domain-dashboard]}
  - {name: domain_editor, policies: [domain-editor, domain-dashboard]}
  - {name: domain_viewer, policies: [domain-viewer, domain-dashboard]}
  - {name: projectfa, policies: [project-meter-admin, project-dashboard]}
  - {name: project_editor, policies: [project-editor, project-dashboard]}
  - {name: project_viewer, policies: [project-viewer, project-dashboard]}
