/* Short forms for the runtime's tests. */
#include "sample.h"

Proxy *proxy;

/* So that no worker holds up the daemon's end when a test fails. */
static void unblock_at_end(UNUSED void *context) {
    unblock();
}

void sample_setup(void) {
    cluster_setup();
    api_apply_file(CREW_CRD_FILE);
    proxy = proxy_start();
    test_at_end(END_FAULTS, unblock_at_end, NULL);
}

Process *settled(Process *daemon) {
    wait_until_idle(daemon);
    return daemon;
}

cJSON *put_crew(const char *name, const char *spec, ...) {
    va_list arguments;
    va_start(arguments, spec);
    const char *fields = arena_vprintf(spec, arguments);
    va_end(arguments);
    return api_apply("{apiVersion: sample.watchbill.dev/v1, kind: Crew, metadata: {name: %s}, spec: {%s}}", name,
                     fields);
}

void put_blocked_crew(Process *daemon, const char *name, int size) {
    put_crew(name, "size: %d, blockUntil: '%s'", size, test_path("unblocked"));
    process_await(daemon, arena_printf("%s is blocked", name));
}

void unblock(void) {
    test_file("unblocked", "now");
}

void put_orphan(const char *name, const char *crew) {
    api_apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {crew: %s}}}", name, crew);
}

const char *controlled_by(const cJSON *owner) {
    return json_print(json_make("{'apiVersion': %s, 'kind': %s, 'name': %s, 'uid': %s, 'controller': true}",
                                json_string(owner, "apiVersion"), json_string(owner, "kind"),
                                json_string(owner, "metadata.name"), json_string(owner, "metadata.uid")));
}

void await_status(const char *crew, const char *field, int value) {
    EVENTUALLY(api_matches("Crew", crew, "{status: {%s: %d}}", field, value), "%s of %s is not %d: %s", field, crew,
               value, api_field("Crew", crew, "status"));
}

int members_of(const char *crew) {
    return api_count("ConfigMap", NULL, arena_printf("crew=%s", crew));
}

int passes_of(const Process *daemon, const char *crew) {
    return process_logged(daemon, arena_printf("pass of %s;", crew));
}

void await_readiness(Process *daemon, int status, const char *text) {
    const char *body = "";
    EVENTUALLY(daemon_get(daemon, "/readyz?verbose", &body) == status && strstr(body, text),
               "/readyz is not %d with \"%s\": %s", status, text, body);
}

void put_original(int replicas) {
    api_apply("{apiVersion: apps/v1, kind: Deployment, metadata: {name: original},"
              " spec: {replicas: %d, selector: {matchLabels: {a: b}},"
              "  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}}",
              replicas);
}

const char *lease_holder(void) {
    return api_field("Lease", "watchbill-system/watchbill-sampled", "spec.holderIdentity");
}
