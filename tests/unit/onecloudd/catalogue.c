/* Which objects a spec and the flags give. */
#include "world.h"

#include "model/spec.h"
#include "objects/render.h"

PLAIN_SUITE(catalogue);

#define ENTERPRISE "{metadata: {annotations: {onecloud.yunion.io/edition: ee}}}"

static void expect_workloads(const World *world, const char *names, bool present) {
    Strings list = strings_split(names, ' ');
    VEC_EACH(name, &list)
        cr_expect_eq(world_get(world, "Deployment", *name) || world_get(world, "DaemonSet", *name), present, "%s in %s",
                     *name, json_string(world->cluster, "spec.productVersion"));
}

Test(catalogue, each_product_and_edition_has_its_components_and_loses_no_data) {
    static const char *const everywhere =
        "keystone victoria-metrics region scheduler web kubeserver glance region-dns ansibleserver"
        " apigateway host-deployer monitor cloudmon logger climc cloudproxy devtool webconsole yunionconf notify"
        " onecloud-service-operator scheduledtask";
    static const char *const enterprise =
        "yunionagent meter billing autoupdate itsm suggestion report bastionhost extdb";
    static const char *const hosts =
        "telegraf ovn-north apimap vpcagent host-image host host-health baremetal-agent lbagent";
    static const char *const clouds = "esxi-agent cloudevent s3gateway cloudid";
    static const char *const products[] = {"FullStack", "CMP", "Edge"};
    World *world = world_new("{enableCloudNet: true, enableS3Gateway: true}");
    int kept = 0;
    for (int round = 0; round < 6; round++) {
        bool ee = round < 3;
        int product = round % 3;
        world_edit(world, arena_printf(
                              "{metadata: {annotations: {onecloud.yunion.io/edition: %s}}, spec: {productVersion: %s}}",
                              ee ? "ee" : "ce", products[product]));
        world_settle(world);
        expect_workloads(world, everywhere, true);
        expect_workloads(world, enterprise, ee);
        expect_workloads(world, hosts, product != 1);
        expect_workloads(world, clouds, product != 2);
        expect_workloads(world, "cloudnet", product == 0);
        expect_workloads(world, "influxdb cloudmux echarts-ssr", false);
        cr_expect_str_eq(world_image(world, "region"), ee ? "r/region-ee:v1" : "r/region:v1");
        cr_expect_eq(!!strstr(json_string(world_get(world, "ConfigMap", "glance"), "data.config"), "vmdk"),
                     product == 1);
        kept = kept ?: world_count(world, "ConfigMap") + world_count(world, "PersistentVolumeClaim");
        cr_expect_eq(world_count(world, "ConfigMap") + world_count(world, "PersistentVolumeClaim"), kept);
    }
}

Test(catalogue, images_follow_the_edition_although_the_original_saved_that_of_web) {
    World *world = world_new("{web: {imageName: web-ee}}");
    world_edit(world, ENTERPRISE);
    world_settle(world);
    world_edit(world, "{metadata: {annotations: null}}");
    world_settle(world);
    cr_assert_str_eq(world_image(world, "web"), "r/web:v1");
    cr_assert_eq(cJSON_GetArraySize(json_get(world_pod(world, "Deployment", "web"), "containers")), 1);
    cr_assert_null(strstr(json_string(world_get(world, "ConfigMap", "web"), "data.config"), "/overview"));
}

Test(catalogue, turning_off_the_local_vpc_touches_only_its_parts) {
    World *world = world_new("{}");
    world_settle(world);
    world_edit(world, "{spec: {disableLocalVpc: true}}");
    cr_assert_str_eq(
        world_settle(world),
        "ConfigMap/c-host ConfigMap/c-lbagent DaemonSet/c-host DaemonSet/c-host-deployer DaemonSet/c-host-health "
        "DaemonSet/c-host-image"
        " DaemonSet/c-lbagent Deployment/c-ovn-north Deployment/c-vpcagent Service/c-ovn-north Service/c-vpcagent");
    cr_assert_null(json_find(json_get(world_pod(world, "DaemonSet", "host"), "containers"), "name", "ovn-controller"));
}

Test(catalogue, a_custom_zone_has_its_own_agents_until_it_is_removed) {
    World *world = world_new("{customZones: [east, west], baremetalagent: {zones: [west]}}");
    world_settle(world);
    expect_workloads(world, "esxi-agent-east", true);
    expect_workloads(world, "esxi-agent-west baremetal-agent-east", false); /* west has no id yet */
    cr_assert(strstr(json_string(world_get(world, "ConfigMap", "esxi-agent-east"), "data.config"), "zone: z1"));
    world_edit(world, "{spec: {customZones: null}}");
    cr_assert_str_eq(world_settle(world), "Deployment/c-esxi-agent-east");
}

Test(catalogue, overrides_beat_the_hyper_image_and_can_be_cleared) {
    World *world = world_new(
        "{useHyperImage: true, logger: {tag: t, repository: o, imageName: n2}, webconsole: {Guacd: {tag: g}}}");
    world_settle(world);
    cr_expect_str_eq(world_image(world, "glance"), "r/cloudpods:v1");
    cr_expect_str_eq(world_image(world, "kubeserver"), "r/kubeserver:v1");
    cr_expect_str_eq(world_image(world, "victoria-metrics"), "r/victoria-metrics:v1.95.1");
    cr_expect_str_eq(world_image(world, "logger"), "o/n2:t");
    world->settings.clear_component = true;
    cr_expect_str_eq(world_settle(world), "Deployment/c-logger Deployment/c-webconsole OnecloudCluster/c");
    cr_expect_str_eq(world_image(world, "logger"), "r/cloudpods:v1");
}

Test(catalogue, limits_stay_when_the_nodes_change_and_follow_the_spec) {
    World *world = world_new("{}");
    world->nodes = (NodeFacts){1, 1, .millicores = 3000, .memory = 1 << 30};
    world_settle(world);
    world->nodes.millicores = 64000;
    cr_assert_str_empty(world_settle(world));
    world_edit(world, "{spec: {logger: {limits: {memory: 2Gi}}}}");
    cr_assert_str_eq(world_settle(world), "Deployment/c-logger");
    cr_assert(json_contains(world_pod(world, "Deployment", "logger"),
                            yaml("{containers: [{resources: {limits: {cpu: 1000m, memory: 2Gi}}}]}")) ||
              json_contains(world_pod(world, "Deployment", "logger"),
                            yaml("{containers: [{resources: {limits: {cpu: '1', memory: 2Gi}}}]}")));
    world_edit(world, "{spec: {disableResourceManagement: true}}");
    world_settle(world);
    cr_assert_null(json_get(json_first(json_get(world_pod(world, "Deployment", "logger"), "containers")), "resources"));
}

Test(catalogue, another_owners_object_is_reported_and_left_alone) {
    World *world = world_new("{}");
    world_settle(world);
    json_merge(world_get(world, "Deployment", "logger"),
               yaml("{metadata: {ownerReferences: [{uid: theirs, controller: true}]}, spec: {replicas: 4}}"));
    cr_assert_str_empty(world_settle(world));
    cr_assert(json_find(json_get(world->cluster, "status.conditions"), "reason", "ObjectConflict"));
    world_edit(world, "{spec: {logger: {disable: true}}}");
    cr_assert_str_eq(world_settle(world), "Service/c-logger");
}

Test(catalogue, the_ingress_is_left_alone_on_request) {
    World *world = world_new("{}");
    world_settle(world);
    world->settings.disable_sync_ingress = true;
    world_edit(world, "{spec: {web: {useHTTP: true}}}");
    cr_assert_str_eq(world_settle(world), "ConfigMap/c-web Deployment/c-web");
}

Test(catalogue, stopping_the_services_spares_what_would_not_come_back) {
    World *world = world_new("{}");
    world_settle(world);
    cJSON *former = json_copy(world_get(world, "Deployment", "victoria-metrics"));
    json_set_string(former, "metadata.name", "c-influxdb");
    json_set_member(world->objects, "Deployment/c-influxdb", former);
    world->settings.stop_services = true;
    world_settle(world);
    expect_workloads(world, "influxdb host ovn-north", true);
    expect_workloads(world, "victoria-metrics keystone", false);
}

Test(catalogue, files_name_a_new_port_only_once_the_service_has_it) {
    World *world = world_new("{}");
    world_settle(world);
    json_set(json_first(json_get(world_get(world, "Service", "webconsole"), "spec.ports")), "port", json_new_int(1));
    cr_assert_str_eq(world_settle(world), "Service/c-webconsole", "a hand edit is only undone");
    world_edit(world, "{spec: {keystone: {adminService: {nodePort: 31357}}}}");
    cr_assert_str_eq(world_step(world), "Service/c-keystone");
    world_settle(world);
    cr_assert(strstr(json_string(world_get(world, "ConfigMap", "glance"), "data.config"), "c-keystone:31357"));
}

static const cJSON *logger_objects(const Settings *settings) {
    const Model *model = model_of("{services: [{name: logger, type: LoadBalancer}]}", settings, NULL);
    const Component *logger = model_find(model, "logger");
    return json_make("{'service': %p, 'pod': %p}", json_get(json_first(render_services(model, logger)), "spec"),
                     workload_template(render_workload(model, logger, NULL)));
}

Test(catalogue, options_that_the_original_never_used_are_off_until_asked_for) {
    const cJSON *off = logger_objects(NULL);
    cr_expect(json_contains(off, yaml("{service: {type: NodePort, ports: [{nodePort: 30999}]}}")));
    cr_expect(!json_get(off, "pod.metadata.annotations") && json_get(off, "pod.spec.affinity.nodeAffinity"));
    const cJSON *on = logger_objects(&(Settings){.random_node_ports = true,
                                                 .service_types = true,
                                                 .prometheus_annotations = true,
                                                 .disable_node_selector = true});
    cr_expect(json_contains(
        on, yaml("{service: {type: LoadBalancer}, pod: {metadata: {annotations: {prometheus.io/port: '30999'}}}}")));
    cr_expect(!json_get(json_first(json_get(on, "service.ports")), "nodePort") && !json_get(on, "pod.spec.affinity"));
}

Test(catalogue, one_entry_is_enough_for_a_new_component) {
    const Model *model = model_of("{}", NULL,
                                  yaml("[{name: sweep, kind: CronJob, config: false, workload: {schedule: '0 * * * *', "
                                       "pod: {restartPolicy: Never}}},"
                                       " {name: extra, port: 30001}]"));
    cr_expect(json_contains(render_workload(model, model_find(model, "sweep"), NULL),
                            yaml("{apiVersion: batch/v1, spec: {schedule: '0 * * * *', jobTemplate: {spec: {template: "
                                 "{spec: {restartPolicy: Never, containers: [{image: 'r/sweep:v1'}]}}}}}}")));
    cr_expect(json_contains(render_services(model, model_find(model, "extra")),
                            yaml("[{metadata: {name: c-extra}, spec: {ports: [{nodePort: 30001}]}}]")));
}

Test(catalogue, a_bad_spec_names_its_field) {
    static const char *const rows[][2] = {
        {"{mysql: {host: null}}", "spec.mysql.host"},
        {"{mysql: {port: 70000}}", "spec.mysql.port"},
        {"{clickhouse: {host: 'a b'}}", "spec.clickhouse.host"},
        {"{customZones: [East_1]}", "spec.customZones"},
        {"{region: 'a }'}", "spec.region"},
        {"{regionDNS: {proxies: [{to: [\"a\\nb\"]}]}}", "spec.regionDNS.proxies[].to"},
        {"{regionDNS: {proxies: [{to: \"a\\nb\"}]}}", "spec.regionDNS.proxies must be a list"},
        {"{regionDNS: {proxies: [192.0.2.53]}}", "spec.regionDNS.proxies must be a list"},
        {"{regionDNS: {proxies: [{from: ['a }']}]}}", "spec.regionDNS.proxies[].from"},
        {"{regionServer: {dnsDomain: ['a }']}}", "spec.regionServer.dnsDomain"},
    };
    ARRAY_EACH(row, rows) {
        World *world = world_new((*row)[0]);
        cr_expect_str_empty(world_settle(world));
        cr_expect(strstr(json_print(json_get(world->cluster, "status.conditions")), (*row)[1]), "%s", (*row)[0]);
    }
}
