/* Keeps the credentials of one client fresh. It has no timer: each credentials_get looks at the clock, and nearly
 * always does no more. Files are read again at most once a second, and a bad read keeps the last good content, so a
 * certificate and a key that are replaced one after the other are never sent as a mixed pair.
 * The plugin runs on a thread that touches only its PluginRun. It runs shortly before a long-lived credential expires,
 * so that a slow plugin does not hold up a Lease's renewal. */
#include "kube/credentials.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "kube/exec_plugin.h"

#define FILE_INTERVAL SECOND
#define PLUGIN_INTERVAL SECOND /* between starts, also when the server rejects every answer */
#define FAILURE_PAUSE_CAP (8 * SECOND)
#define SHORTEST_USE (2 * SECOND) /* even of a credential that our clock calls expired */
#define RENEWAL_LEAD (30 * SECOND)
#define LONGEST_USE_SECONDS (INT64_C(366) * 24 * 60 * 60)

typedef struct PluginRun {
    pthread_t thread;
    const KubeConfig *config;
    Arena arena;
    const char *ca;
    atomic_bool stop, finished;
    /* Readable once it has finished. */
    int result;
    Error error;
    ExecCredential credential;
    uint64_t valid_until, renew_at;
} PluginRun;

struct Credentials {
    const KubeConfig *config;
    char *ca, *certificate, *key, *token, *authorization;
    uint64_t tls_revision;
    uint64_t next_read;
    bool reads_fail;

    bool uses_plugin;
    PluginRun *run; /* NULL when none is under way */
    uint64_t valid_until, renew_at, next_start;
    unsigned failures; /* in a row */
    Error failure;
};

static bool store(char **slot, const char *text) {
    bool changed = !text_equal(*slot, text);
    if (changed)
        heap_replace(slot, text);
    return changed;
}

static void store_texts(Credentials *credentials, const CredentialTexts *texts) {
    bool tls_changed = store(&credentials->ca, texts->ca);
    tls_changed |= store(&credentials->certificate, texts->pair.certificate);
    tls_changed |= store(&credentials->key, texts->pair.key);
    credentials->tls_revision += tls_changed;
    if (store(&credentials->token, texts->token))
        heap_replace(&credentials->authorization, texts->token ? arena_printf("Bearer %s", texts->token) : NULL);
}

/* One file that fails does not hold back the others. */
static int read_files(Credentials *credentials, Error *err) {
    ARENA_SCOPE(scratch);
    CredentialTexts texts = {credentials->ca, {credentials->certificate, credentials->key}, credentials->token};
    int r = credential_read_token(credentials->config, &texts, err);
    int pair_result = credential_read_pair(credentials->config, &texts, r < 0 ? NULL : err);
    r = r < 0 ? r : pair_result;
    int ca_result = credential_read_ca(credentials->config, &texts, r < 0 ? NULL : err);
    store_texts(credentials, &texts);
    credentials->next_read = clock_now() + FILE_INTERVAL;
    return r < 0 ? r : ca_result;
}

static void reread_files(Credentials *credentials) {
    Error error;
    bool failed = read_files(credentials, &error) < 0;
    if (failed && !credentials->reads_fail)
        log_warn("%s (the last good credentials stay in use)", error.text);
    credentials->reads_fail = failed;
}

static void *run_plugin(void *context) {
    PluginRun *run = context;
    ARENA_USE(&run->arena);
    run->result = exec_plugin_run(run->config, run->ca, &run->stop, &run->credential, &run->error);
    run->valid_until = run->renew_at = NEVER;
    if (run->result >= 0 && run->credential.expires) {
        int64_t seconds = run->credential.expires - clock_wall();
        uint64_t lifetime = MAX((uint64_t)MIN(MAX(seconds, 0), LONGEST_USE_SECONDS) * SECOND, SHORTEST_USE);
        run->valid_until = clock_now() + lifetime;
        run->renew_at = run->valid_until - (lifetime > 2 * RENEWAL_LEAD ? RENEWAL_LEAD : 0);
    }
    atomic_store(&run->finished, true);
    return NULL;
}

static void note_failure(Credentials *credentials, uint64_t now) {
    credentials->next_start = now + backoff_delay(PLUGIN_INTERVAL, FAILURE_PAUSE_CAP, credentials->failures++);
}

static void drop_run(Credentials *credentials) {
    arena_release(&credentials->run->arena);
    free(credentials->run);
    credentials->run = NULL;
}

static void start_plugin(Credentials *credentials, uint64_t now) {
    PluginRun *run = credentials->run = heap_alloc(sizeof *run);
    run->config = credentials->config;
    {
        ARENA_USE(&run->arena);
        run->ca = arena_strdup(credentials->ca);
    }
    credentials->next_start = now + PLUGIN_INTERVAL;
    int r = pthread_create(&run->thread, NULL, run_plugin, run);
    if (r == 0)
        return;
    error_write(&credentials->failure, -r, "start a thread for the credential plugin: %m");
    note_failure(credentials, now);
    drop_run(credentials);
}

static void collect_plugin(Credentials *credentials, uint64_t now) {
    PluginRun *run = credentials->run;
    pthread_join(run->thread, NULL);
    if (run->result < 0) {
        credentials->failure = run->error;
        note_failure(credentials, now);
    } else {
        ARENA_SCOPE(scratch);
        store_texts(credentials, &(CredentialTexts){credentials->ca, run->credential.pair, run->credential.token});
        credentials->valid_until = run->valid_until;
        credentials->renew_at = run->renew_at;
        credentials->failures = 0;
    }
    drop_run(credentials);
}

static int follow_plugin(Credentials *credentials, uint64_t now, Error *err) {
    if (credentials->run && atomic_load(&credentials->run->finished))
        collect_plugin(credentials, now);
    if (!credentials->run && now >= credentials->renew_at && now >= credentials->next_start)
        start_plugin(credentials, now);
    if (now < credentials->valid_until)
        return 0;
    if (!credentials->run && credentials->failures > 0)
        return error_set(err, -EKEYREJECTED, "%s", credentials->failure.text);
    return error_set(err, -EAGAIN, "waiting for the credential plugin %s", credentials->config->exec.command);
}

int credentials_new(const KubeConfig *config, Credentials **out, Error *err) {
    Credentials *credentials = heap_alloc(sizeof *credentials);
    credentials->config = config;
    credentials->uses_plugin = exec_plugin_applies(config);
    int r = read_files(credentials, err);
    if (r < 0) {
        credentials_free(credentials);
        return r;
    }
    if (config->username && !credentials->token) {
        ARENA_SCOPE(scratch);
        const char *login = arena_printf("%s:%s", config->username, text_or(config->password, ""));
        credentials->authorization = heap_strdup(arena_printf("Basic %s", base64_encode(login, strlen(login))));
    }
    *out = credentials;
    return 0;
}

void credentials_free(Credentials *credentials) {
    if (!credentials)
        return;
    if (credentials->run) {
        atomic_store(&credentials->run->stop, true);
        pthread_join(credentials->run->thread, NULL);
        drop_run(credentials);
    }
    free(credentials->ca);
    free(credentials->certificate);
    free(credentials->key);
    free(credentials->token);
    free(credentials->authorization);
    free(credentials);
}

int credentials_get(Credentials *credentials, Identity *out, Error *err) {
    uint64_t now = clock_now();
    if (now >= credentials->next_read)
        reread_files(credentials);
    int r = credentials->uses_plugin ? follow_plugin(credentials, now, err) : 0;
    if (r < 0)
        return r;
    *out = (Identity){
        .authorization = text_after(credentials->config->server, "http://") ? NULL : credentials->authorization,
        .ca = credentials->ca,
        .certificate = credentials->certificate,
        .key = credentials->key,
        .tls_revision = credentials->tls_revision,
    };
    return 0;
}

void credentials_invalidate(Credentials *credentials) {
    credentials->next_read = credentials->valid_until = credentials->renew_at = 0;
}
