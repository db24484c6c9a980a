/* Serves the stand-ins of support/onecloud/cloudpods.h until it is killed, for the benchmark.
 * It prints its HTTPS port and its HTTP port, both on 127.0.0.1. */
#include "support/onecloud/cloudpods.h"

#include "base/clock.h"
#include "base/text.h"
#include "pki/certificate.h"
#include <arpa/inet.h>
#include <microhttpd.h>
#include <signal.h>
#include <stdio.h>

typedef struct Arrival {
    Buf target, body;
    bool begun;
} Arrival;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Cloudpods cloudpods;

static void *begin(UNUSED void *context, const char *target, UNUSED struct MHD_Connection *connection) {
    Arrival *arrival = heap_alloc(sizeof *arrival);
    buf_puts(&arrival->target, target);
    return arrival;
}

static enum MHD_Result add_header(void *headers, UNUSED enum MHD_ValueKind kind, const char *name, const char *value) {
    VEC_PUSH((Strings *)headers, arena_printf("%s: %s", name, value));
    return MHD_YES;
}

static enum MHD_Result handle(void *tls, struct MHD_Connection *connection, UNUSED const char *path, const char *method,
                              UNUSED const char *version, const char *bytes, size_t *size, void **state) {
    Arrival *arrival = *state;
    if (*size > 0 || !arrival->begun) {
        buf_append(&arrival->body, bytes ?: "", *size);
        arrival->begun = true;
        *size = 0;
        return MHD_YES;
    }
    ARENA_SCOPE(scratch);
    Strings headers = {0}, target = strings_split(arena_printf("%s?", buf_text(&arrival->target)), '?');
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_header, &headers);
    Exchange request = {method,
                        target.items[0],
                        target.items[1],
                        strings_join(&headers, "\n"),
                        buf_text(&arrival->body),
                        arrival->body.size};
    LOCK(&lock);
    MockReply reply = (tls ? cloudpods_answer : stores_answer)(&cloudpods, &request);
    buf_release(&arrival->target);
    buf_release(&arrival->body);
    free(arrival);

    const char *body = text_or(reply.body, ""), *token = text_after(reply.headers, "X-Subject-Token: ");
    struct MHD_Response *response = MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    if (token)
        MHD_add_response_header(response, "X-Subject-Token", token);
    enum MHD_Result result = MHD_queue_response(connection, reply.status ?: 200, response);
    MHD_destroy_response(response);
    return result;
}

static int serve(CertificatePair *tls) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | (tls ? MHD_USE_TLS : 0), 0, NULL, NULL, handle, tls, MHD_OPTION_SOCK_ADDR,
        &address, MHD_OPTION_URI_LOG_CALLBACK, begin, NULL, tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END,
        tls ? tls->certificate : NULL, MHD_OPTION_HTTPS_MEM_KEY, tls ? tls->key : NULL, MHD_OPTION_END);
    if (!daemon)
        exit(1);
    return MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

int main(void) {
    ARENA_SCOPE(arena);
    signal(SIGPIPE, SIG_IGN);
    CertificatePair pair;
    CertificateSpec spec = {"service", .not_before = clock_wall(), .not_after = clock_wall() + 86400,
                            .algorithm = KEY_ECDSA_P256};
    if (certificate_make_ca(&spec, &pair, NULL) < 0)
        return 1;
    printf("%d %d\n", serve(&pair), serve(NULL));
    fflush(stdout);
    for (;;)
        pause();
}
