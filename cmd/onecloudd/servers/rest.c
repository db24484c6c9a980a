/* Sessions with Keystone, and the calls that all of the platform's services share. */
#include "servers/rest.h"

#include "base/clock.h"
#include "base/redact.h"
#include "base/text.h"
#include "model/accounts.h"

enum { REPLY_LIMIT = 4 << 20 };

static const char *auth_url(const Site *site) {
    return scope_string(&site->model->scope, "authUrl");
}

static int status_error(const HttpRequest *request, const HttpReply *reply, Error *err) {
    const cJSON *body = json_from((JsonText){reply->body, reply->size});
    const char *words = json_string(body, "error.message") ?: json_string(body, "details") ?: "";
    /* The server may quote what it was sent. */
    const char *sent = text_or(request->body, "{}");
    Strings secrets = {0};
    secrets_collect(json_from((JsonText){sent, strlen(sent)}), &secrets);
    words = strstr(sent, "private_key") ? "" : redact(words, &secrets);
    VEC_EACH(header, &request->headers)
        words = redact_quote(words, text_after(*header, "X-Auth-Token: "));
    int code = reply->status == 401 ? -EACCES : reply->status == 404 ? -ENOENT : reply->status == 409 ? -EEXIST : -EIO;
    return error_set(err, code, "%s %s answered %d%s%s", request->method, request->url, reply->status,
                     *words ? ": " : "", text_cut(words, 300));
}

static int exchange(Site *site, HttpRequest request, HttpReply *reply, cJSON **body, Error *err) {
    request.route.insecure = true;
    request.reply_limit = REPLY_LIMIT;
    if (request.body)
        VEC_PUSH(&request.headers, "Content-Type: application/json");
    int r = site_call(site, request, reply, err);
    if (r == -ECONNREFUSED || r == -ETIMEDOUT) /* curl's own words hold timings, which would keep changing the status */
        return error_set(err, r, "%s %s: %s", request.method, request.url,
                         r == -ETIMEDOUT ? "no answer" : "cannot connect");
    if (r < 0)
        return error_wrap(err, r, "%s %s", request.method, request.url);
    if (reply->status < 200 || reply->status > 299)
        return status_error(&request, reply, err);
    if (body && json_parse(reply->body, reply->size, body, err) < 0)
        return error_wrap(err, -EBADMSG, "the reply to %s %s", request.method, request.url);
    return 0;
}

static int log_in(Site *site, const char *user, const char *password, HttpReply *reply, Error *err) {
    const cJSON *body = json_make(
        "{'auth': {'identity': {'methods': ['password'], 'password': {'user': {'name': %s, 'password': %s, 'domain':"
        " {'name': 'Default'}}}}, 'scope': {'project': {'name': 'system', 'domain': {'name': 'Default'}}},"
        " 'context': {'source': 'operator'}}}",
        user, password);
    return exchange(site,
                    (HttpRequest){.method = "POST",
                                  .url = arena_printf("%s/auth/tokens", auth_url(site)),
                                  .body = json_print(body),
                                  .read_only = true},
                    reply, NULL, err);
}

int rest_try_login(Site *site, const char *user, const char *password, Error *err) {
    HttpReply reply;
    return log_in(site, user, password, &reply, err);
}

/* Keeps of the catalog only each type's internal URL in our region. */
static const char *reduce_catalog(const Site *site, const HttpReply *reply) {
    cJSON *urls = json_make("{}");
    const char *region = json_string(site->model->input.spec, "region");
    JSON_EACH(service, json_from(scan_path((JsonText){reply->body, reply->size}, "token.catalog")))
        JSON_EACH(endpoint, json_get(service, "endpoints"))
            if (json_string(service, "type") && text_equal(json_string(endpoint, "interface"), "internal") &&
                text_equal(json_string(endpoint, "region_id") ?: json_string(endpoint, "region"), region))
                json_set_member(urls, json_string(service, "type"), json_copy(json_get(endpoint, "url")));
    return json_print(urls);
}

/* Refusals are spaced out, as Keystone may lock an account that fails too often. */
static int open_session(Site *site, Error *err) {
    Session *session = site->session;
    if (session->refusal && clock_now() < session->next_login)
        return error_set(err, -EACCES, "%s", session->refusal);
    HttpReply reply;
    int r = log_in(site, "sysadmin", json_string(site->model->input.spec, "keystone.bootstrapPassword"), &reply, err);
    if (r == -EACCES) {
        error_write(err, r, "Keystone refuses the login of sysadmin; check spec.keystone.bootstrapPassword");
        heap_replace(&session->refusal, err->text);
        session->next_login = clock_now() + backoff_delay(SECOND, MINUTE, session->refusals++);
    }
    if (r < 0)
        return r;
    const char *token = http_header(&reply, "X-Subject-Token");
    if (text_empty(token))
        return error_set(err, -EBADMSG, "Keystone's reply to a login has no token");
    session_clear(session);
    session->token = heap_strdup(token);
    session->catalog = heap_strdup(reduce_catalog(site, &reply));
    return 0;
}

void rest_forget_catalog(Site *site) {
    heap_replace(&site->session->catalog, NULL);
}

static int call_once(Site *site, const char *service, const char *path, HttpRequest request, cJSON **body, Error *err) {
    Session *session = site->session;
    int r = !session->token || (service && !session->catalog) ? open_session(site, err) : 0;
    if (r < 0)
        return r;
    const char *base = auth_url(site);
    const char *catalog = text_or(session->catalog, "{}");
    if (service)
        base = scan_string(scan_member((JsonText){catalog, strlen(catalog)}, service));
    if (!base) {
        rest_forget_catalog(site);
        return error_set(err, -ENODATA, "Keystone's catalog has no internal endpoint of the type %s", service);
    }
    request.url = arena_printf("%s%s", base, path);
    VEC_PUSH(&request.headers, arena_printf("X-Auth-Token: %s", session->token));
    HttpReply reply;
    r = exchange(site, request, &reply, body, err);
    if (r == -EACCES)
        heap_replace(&session->token, NULL);
    return r;
}

static int call(Site *site, const char *service, const char *path, HttpRequest request, cJSON **body, Error *err) {
    bool had_token = site->session->token;
    int r = call_once(site, service, path, request, body, err);
    return r == -EACCES && had_token ? call_once(site, service, path, request, body, err) : r;
}

int rest_call(Site *site, const char *service, const char *method, const char *path, const cJSON *body, cJSON **reply,
              Error *err) {
    return call(site, service, path, (HttpRequest){.method = method, .body = body ? json_print(body) : NULL}, reply,
                err);
}

int rest_probe(Site *site, const char *service, const char *method, const char *path, Error *err) {
    const char *body = text_equal(method, "POST") ? "{}" : NULL;
    return call(site, service, path, (HttpRequest){.method = method, .body = body, .read_only = true}, NULL, err);
}

static const char *plural_of(Things things) {
    return things.plural ?: arena_printf("%ss", things.noun);
}

const char *thing_id(const cJSON *thing) {
    const cJSON *id = json_get(thing, "id");
    return !id ? "" : json_string(id, "") ?: json_print(id);
}

int things_list(Site *site, Things things, const char *query, cJSON **list, Error *err) {
    cJSON *reply = NULL;
    int r = rest_call(site, things.service, "GET", arena_printf("/%s?%s", plural_of(things), query), NULL, &reply, err);
    *list = json_member(reply, plural_of(things));
    if (!cJSON_IsArray(*list))
        *list = cJSON_CreateArray();
    return r;
}

/* Cloudpods' lists hide system accounts and others' things, which a name in the path still finds. Keystone knows only
 * the filter, and some servers match more than the name with it. */
int things_find(Site *site, Things things, const char *name, cJSON **found, Error *err) {
    cJSON *list = NULL;
    int r = things.filter ? -ENOENT
                          : rest_call(site, things.service, "GET",
                                      arena_printf("/%s/%s", plural_of(things), url_escape(name)), NULL, &list, err);
    *found = json_member(list, things.noun);
    if (r != -ENOENT)
        return r;
    r = things_list(site, things, arena_printf("name=%s%s", url_escape(name), things.filter ?: ""), &list, err);
    JSON_EACH(thing, list) {
        if (!text_equal(json_string(thing, "name"), name))
            continue;
        if (*found)
            return error_set(err, -EEXIST, "several %s are named %s; delete all but one", plural_of(things), name);
        *found = thing;
    }
    return r;
}

int things_create(Site *site, Things things, const cJSON *body, cJSON **made, Error *err) {
    cJSON *reply = NULL;
    int r = rest_call(site, things.service, "POST", arena_printf("/%s", plural_of(things)),
                      json_make("{%s: %p}", things.noun, body), &reply, err);
    if (made)
        *made = json_member(reply, things.noun);
    if (r == 0 && made && !*thing_id(*made))
        return error_set(err, -EBADMSG, "the new %s has no id", things.noun);
    return r;
}

int things_ensure(Site *site, Things things, const cJSON *body, cJSON **thing, Error *err) {
    cJSON *found;
    int r = things_find(site, things, json_string(body, "name"), &found, err);
    if (r == 0 && !found)
        r = things_create(site, things, body, &found, err);
    if (thing)
        *thing = found;
    return r;
}

int things_send(Site *site, Things things, const char *method, const cJSON *thing, const char *action,
                const cJSON *body, Error *err) {
    const char *path = arena_printf("/%s/%s%s%s", plural_of(things), url_escape(thing_id(thing)), action ? "/" : "",
                                    text_or(action, ""));
    return rest_call(site, things.service, method, path, body ? json_make("{%s: %p}", things.noun, body) : NULL, NULL,
                     err);
}
