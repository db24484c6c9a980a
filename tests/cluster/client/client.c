/* Clients and recorded watches. All run on one loop, and end with the test. */
#include "client.h"

Error err;
KubeReply reply;
static Loop *loop;

static void end_loop(UNUSED void *context) {
    loop_free(loop);
}

static void end_client(void *kube) {
    kube_free(kube);
}

KubeConfig config_from(const char *kubeconfig) {
    KubeConfig config;
    ASSERT_RESULT(kubeconfig_load(kubeconfig, NULL, &config, &err), 0);
    return config;
}

Kube *client_of(KubeConfig config, KubeOptions options) {
    if (!loop) {
        ASSERT_RESULT(loop_new("client", &loop, &err), 0);
        test_at_end(END_PROCESSES, end_loop, NULL);
    }
    Kube *kube;
    options.program = "client-test";
    if (kube_new(loop, &config, &options, &kube, &err) < 0)
        test_fail("%s", err.text);
    test_at_end(END_PROCESSES, end_client, kube);
    return kube;
}

Kube *client_with(const char *cluster, const char *user) {
    cJSON *entry =
        json_make("{'server': %s, 'certificate-authority': %s}", cluster_server(), cluster_path("pki/ca.crt"));
    json_merge(entry, yaml("%s", cluster));
    const char *path = test_file("kubeconfig", "%s", kubeconfig_text(json_print(entry), user));
    return client_of(config_from(path), (KubeOptions){0});
}

const char *cluster_file(const char *name) {
    char *text = NULL;
    ASSERT_RESULT(file_read(cluster_path(name), 1 << 20, &text, NULL, &err), 0);
    return text;
}

Kube *client_direct(void) {
    return client_of(config_from(cluster_kubeconfig()), (KubeOptions){0});
}

Kube *client_through(const Proxy *proxy) {
    return client_of(config_from(proxy_kubeconfig(proxy, NULL)), (KubeOptions){0});
}

cJSON *put_map(const char *name, const char *value) {
    return api_apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: '%s'}}", name, value);
}

void put_many_maps(int count, size_t size) {
    const char *value = memset(arena_alloc(size + 1), 'x', size);
    for (int i = 0; i < count; i++) {
        ARENA_SCOPE(scratch);
        api_create("{apiVersion: v1, kind: ConfigMap, metadata: {name: map-%d}, data: {value: '%s'}}", i, value);
    }
}

struct Journal {
    Kube *kube;
    WatchTarget target;
    Watch *watch;
    pthread_mutex_t mutex;
    Buf words, object, failure;
};

static void note(Journal *journal, const char *word) {
    LOCK(&journal->mutex);
    buf_printf(&journal->words, "%s%s", journal->words.size ? " " : "", word);
}

static void keep(Journal *journal, Buf *slot, const char *bytes, size_t size) {
    LOCK(&journal->mutex);
    buf_release(slot);
    buf_append(slot, bytes, size);
}

static void on_list_began(void *journal) {
    note(journal, "list");
}

static void on_list_ended(void *journal) {
    note(journal, "listed");
}

static void on_object(void *context, JsonText object, bool deleted) {
    Journal *journal = context;
    keep(journal, &journal->object, object.start, object.size);
    note(journal, arena_printf("%c%s", deleted ? '-' : '+', scan_string(scan_path(object, "metadata.name"))));
}

static void on_failed(void *context, UNUSED int result, const Error *error) {
    Journal *journal = context;
    keep(journal, &journal->failure, error->text, strlen(error->text));
    note(journal, "failed");
}

static void start_watch(void *context) {
    Journal *journal = context;
    journal->watch = watch_start(journal->kube, &journal->target,
                                 &(WatchHandler){on_list_began, on_object, on_list_ended, NULL, on_failed, journal});
}

static void free_watch(void *context) {
    Journal *journal = context;
    watch_free(journal->watch);
    buf_release(&journal->words);
    buf_release(&journal->object);
    buf_release(&journal->failure);
}

static void end_journal(void *journal) {
    loop_call(loop, free_watch, journal);
}

Journal *journal_start(Kube *kube, WatchTarget target) {
    Journal *journal = arena_alloc(sizeof *journal);
    *journal = (Journal){kube, target, .mutex = PTHREAD_MUTEX_INITIALIZER};
    loop_call(loop, start_watch, journal);
    test_at_end(END_PROCESSES, end_journal, journal);
    return journal;
}

static const char *copy_of(Journal *journal, const Buf *slot) {
    LOCK(&journal->mutex);
    return arena_printf("%s", buf_text(slot));
}

const char *journal_text(Journal *journal) {
    return copy_of(journal, &journal->words);
}

const char *journal_last_object(Journal *journal) {
    return copy_of(journal, &journal->object);
}

const char *journal_last_failure(Journal *journal) {
    return copy_of(journal, &journal->failure);
}

int journal_count(Journal *journal, const char *prefix) {
    ARENA_SCOPE(scratch);
    int count = 0;
    Strings words = strings_split(journal_text(journal), ' ');
    VEC_EACH(word, &words)
        count += text_after(*word, prefix) != NULL;
    return count;
}

void journal_await(Journal *journal, const char *ending) {
    EVENTUALLY(text_ends_with(journal_text(journal), ending), "expected \"%s\" at the end of \"%s\" (%s)", ending,
               journal_text(journal), journal_last_failure(journal));
}

static void retry_watch(void *context) {
    const Journal *journal = context;
    watch_retry(journal->watch, false);
}

void journal_hurry(Journal *journal) {
    loop_call(loop, retry_watch, journal);
}
