# The config files that are not YAML. Each is a list of lines; a block of several lines counts as one.
# Files in a cluster are compared with these line by line, apart from white space and comments, so keep the order.

parts:
  - &client |2-
            proxy_set_header Host $host;
            proxy_set_header X-Real-IP $remote_addr;
  - &forward ["        proxy_redirect off;", *client, "        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;"]
  - &stream
    - |2-
              proxy_http_version 1.1;
              proxy_request_buffering off;
              proxy_buffering off;
    - [*client, "        proxy_set_header X-Forwarded-For $remote_addr;"]
  - &websocket
    - *forward
    - |2-
              proxy_http_version 1.1;
              proxy_set_header Upgrade $http_upgrade;
              proxy_set_header Connection "upgrade";
              proxy_read_timeout 86400;
  - &cached |2-
            expires max;
            add_header Pragma public;
            add_header Cache-Control "public, must-revalidate, proxy-revalidate";
  - &uncached |2-
            index index.html;
            add_header Cache-Control no-cache;
            expires 1s;
  - &api "        proxy_pass https://${prefix?}apigateway:${ports.apigateway.api};"
  - &ws "        proxy_pass https://${prefix?}apigateway:${ports.apigateway.ws};"
  - &console "        proxy_pass https://${prefix?}webconsole:${ports.webconsole.api};"
  - &secure "        proxy_set_header X-Forwarded-Proto https;"
  - &upload ["        client_max_body_size 0;", "        client_body_timeout 300;", *stream]
  - &unlessFile "        if (!-e $request_filename) {"
  - &endUnless ["            break;", "        }"]
  - &end "    }"

nginx:
  - |-
    map $http_upgrade $connection_upgrade {
        default upgrade;
        '' close;
    }

    server {
  - $when: block.useHTTP
    $then: ["    listen 80 default_server;", "    server_name _;"]
    $else: |2-
          listen 443 default_server ssl;
          server_name _;
          ssl_certificate /etc/yunion/pki/service.crt;
          ssl_certificate_key /etc/yunion/pki/service.key;
  - |2

        gzip_static on;
        gzip on;
        gzip_proxied any;
        gzip_min_length 1k;
        gzip_buffers 4 16k;
        gzip_http_version 1.0;
        gzip_comp_level 5;
        gzip_types text/plain application/javascript application/css text/css application/xml text/javascript application/x-httpd-php image/jpeg image/gif image/png;
        gzip_vary on;
        chunked_transfer_encoding off;

        client_body_buffer_size 16k;
        client_header_buffer_size 16k;
        client_max_body_size 8m;
        large_client_header_buffers 2 16k;
        client_body_timeout 20s;
        client_header_timeout 120s;
  - $when: enterprise
    $then:
      - |2-
            location ~ ^/v[12]/ { rewrite ^/v.(.*)$ $1 redirect; }
            location / {
                root /usr/share/nginx/html/dashboard;
                index index.html;
                try_files $uri $uri/ /index.html;
            }
      - ["    location /overview {", "        proxy_pass http://localhost:8080;", *forward, *secure, *end]
      - ["    location /docs {", "        proxy_pass http://localhost:8081;", *forward, *secure, *end]
    $else:
      - ["    location / {", "        root /usr/share/nginx/html/web;", *uncached]
      - [*unlessFile, "            rewrite ^/(.*) /index.html last;", *endUnless, *end]
  - ["    location /static/ {", "        root /usr/share/nginx/html/web;", *cached, *end]
  - ["    location /itsm {", "        alias /usr/share/nginx/html/itsm;", *uncached]
  - [*unlessFile, "            rewrite ^/(.*) /itsm/index.html last;", *endUnless, *end]
  - ["    location /static-itsm/ {", "        root /usr/share/nginx/html/itsm;", *cached, *end]
  - ["    location ~* /static/images/favicon.* {", "        root /usr/share/nginx/html/login;", *cached, *end]
  - ["    location /api {", *api, *forward]
  - |2-
            proxy_buffer_size 16k;
            proxy_buffers 32 16k;
            proxy_busy_buffers_size 16k;
            proxy_temp_file_write_size 16k;
            proxy_read_timeout 600;
        }
  - ["    location /api/v1/imageutils/upload {", *api, *upload, *end]
  - ["    location /api/v1/s3uploads {", *api, *upload, *end]
  - ["    location /query {", *api, *forward, *end]
  - ["    location /webconsole/sftp {", *console, "        client_max_body_size 0;", *stream, *end]
  - ["    location ~ ^/(vnc|spice|wmks|sol) {", *console, *forward, *end]
  - ["    location ~ ^/(websockify|wsproxy|connect) {", *console, *websocket, "        proxy_send_timeout 86400;", *end]
  - ["    location /web-console {", "        alias /usr/share/nginx/html/web-console;", "        index index.html;"]
  - [*unlessFile, "            rewrite ^/(.*) /web-console/index.html last;", *endUnless, *end]
  - ["    location /ws {", *ws, *websocket, *end]
  - ["    location /socket.io/ {", *ws, *websocket, *end]
  - ["    location /baremetal-prepare/ {", "        root /opt/cloud/yunion/baremetal/;", *cached, *end]
  - "}"

corefile:
  - |-
    .:53 {
        cache 30

        yunion . {
            sql_connection mysql+pymysql://${account.db.username}:${account.db.password}@${mysqlAddress}/${account.db.database}?charset=utf8
            dns_domain ${spec.regionServer.dnsDomain}
            auth_url ${authUrl}
            admin_user ${account.username}
            admin_domain Default
            admin_password ${account.password}
            admin_project system
            admin_project_domain Default
            region ${spec.region}
            fallthrough .
  - {$when: block.in_cloud_only, $then: "        in_cloud_only"}
  - "    }\n"
  - {$each: block.proxies, $then: "    proxy ${item.from} ${item.to} {\n    }\n"}
  - |2-
        log {
            class error
        }
    }

properties:
  - |
    debug=false
    trace=false
    banner.charset=UTF-8
    logging.level.com.yunion=INFO
    spring.output.ansi.enabled=ALWAYS
    spring.security.basic.enabled=false

    server.port=${port}
    server.session-timeout=180
    server.context-path=/
    server.tomcat.basedir=.
    server.tomcat.uri-encoding=UTF-8
    server.tomcat.accesslog.enabled=true
    server.tomcat.accesslog.dir=access_logs
    server.tomcat.accesslog.file-date-format=.yyyy-MM-dd
    server.tomcat.accesslog.prefix=access_log
    server.tomcat.accesslog.suffix=.log
    server.tomcat.accesslog.rotate=true

    datasource.primary.jdbc-url=jdbc:mysql://${mysqlAddress}/${account.db.database}?useUnicode=true&characterEncoding=utf8&zeroDateTimeBehavior=convertToNull&useSSL=false&createDatabaseIfNotExist=true
    datasource.primary.username=${account.db.username}
    datasource.primary.password=${account.db.password}
    datasource.primary.driver-class-name=com.mysql.cj.jdbc.Driver
    datasource.primary.initialize=false
    datasource.primary.continue-on-error=false
    datasource.primary.sql-script-encoding=utf-8
    datasource.primary.schema=classpath:sql/schema.sql
    datasource.primary.initialization-mode=always

    datasource.secondary.jdbc-url=jdbc:mysql://${mysqlAddress}/${account.secondDatabase}?useUnicode=true&characterEncoding=utf8&zeroDateTimeBehavior=convertToNull&useSSL=false&createDatabaseIfNotExist=true&useTimezone=true&serverTimezone=UTC
    datasource.secondary.username=${account.db.username}
    datasource.secondary.password=${account.db.password}
    datasource.secondary.driver-class-name=com.mysql.cj.jdbc.Driver
    datasource.secondary.initialize=false
    datasource.secondary.continue-on-error=false
    datasource.secondary.sql-script-encoding=utf-8

    camunda.bpm.history-level=FULL
    camunda.bpm.filter.create=All tasks
    camunda.bpm.database.type=mysql

    yunion.rc.auth.url=${authUrl}
    yunion.rc.auth.domain=Default
    yunion.rc.auth.username=${account.username}
    yunion.rc.auth.password=${account.password}
    yunion.rc.auth.project=system
    yunion.rc.auth.region=${spec.region}
    yunion.rc.auth.cache-size=500
    yunion.rc.auth.timeout=1000
    yunion.rc.auth.debug=true
    yunion.rc.auth.insecure=true
    yunion.rc.auth.refresh-interval=300000

    yunion.rc.email.link.parameter.name=mail-call-back-address
    yunion.rc.email.link.parameter.key=address
    yunion.rc.email.link.encryption.key=${account.encryptionKey}
  - non_default_domain_projects=false
