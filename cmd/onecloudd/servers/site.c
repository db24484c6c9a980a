/* What all calls to a platform's servers share. */
#include "servers/site.h"

#include "base/log.h"
#include "base/text.h"
#include "servers/dial.h"

void session_clear(Session *session) {
    free(session->token);
    free(session->catalog);
    free(session->refusal);
    *session = (Session){0};
}

void site_note(Site *site, const char *path, const char *key, const cJSON *value) {
    ARENA_USE(site->arena);
    json_set_member(json_ensure_object(site->status, path), key, json_copy(value));
}

int site_call(const Site *site, HttpRequest request, HttpReply *reply, Error *err) {
    const Settings *settings = site->model->input.settings;
    request.url = qualified_url(request.url, site->namespace);
    request.route.connect_to = settings->connect_to;
    request.route.proxy = "";
    int r = http_call(site->http, &request, reply, err);
    /* Bodies and headers hold passwords and tokens, so they are never logged. */
    if (settings->debug)
        log_info("%s %s: %d, %zu bytes", text_or(request.method, "GET"), request.url, r < 0 ? 0 : reply->status,
                 r < 0 ? 0 : reply->size);
    return r;
}
