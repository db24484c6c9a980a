/* The client of Containership's cloud: three REST services, set up by the original's environment variables.
 * No host is built in: a service without a base URL is off, and nothing is sent to it. The key travels only in a
 * header. Errors name the method and the URL, and quote neither the key nor a reply, so they may go into a status. */
#pragma once

#include "base/json.h"
#include "net/http.h"

typedef enum CloudService { CLOUD_API, CLOUD_AUTH, CLOUD_PROVISION, CLOUD_SERVICE_COUNT } CloudService;

enum { CLOUD_SETTING_LIMIT = 8 << 10, CLOUD_VALUE_LIMIT = 1024, CLOUD_REPLY_LIMIT = 16 << 20 };

typedef struct Cloud {
    const char *organization, *cluster, *key;   /* NULL when unset */
    const char *base_urls[CLOUD_SERVICE_COUNT]; /* with no slash at the end; NULL when the service is off */
    uint64_t sync_interval;
} Cloud;

/* Reads CONTAINERSHIP_CLOUD_* into the current arena, without the white space around a value. The api and provision
 * services need both ids and the key. Fails with -EINVAL, naming the variable. */
int cloud_from_environment(Cloud *out, Error *err);
bool cloud_has(const Cloud *cloud, CloudService service);
/* The name of the variable that turns a service on. */
const char *cloud_variable(CloudService service);

/* A duration such as 2m, or a bare number of seconds; from 1ms to a year. */
int cloud_parse_interval(const char *text, uint64_t *usec, Error *err);

#define CLOUD_ORGANIZATION "/organizations/{organization}"
#define CLOUD_CLUSTER CLOUD_ORGANIZATION "/clusters/{cluster}"

typedef struct CloudRequest {
    CloudService service;
    const char *method; /* NULL is GET */
    /* What follows /v3, as a literal. {organization} and {cluster} stand for the ids, and each {} for the next of
     * `values`. All are escaped:  .path = CLOUD_CLUSTER "/plugins/{}?previous_version={}", .values = {id, version} */
    const char *path;
    const char *values[4]; /* NULL is "", which only a query may hold */
    const cJSON *body;
    const char *authorization; /* a caller's own header value, sent instead of the key */
    size_t reply_limit;        /* 0 is CLOUD_REPLY_LIMIT */
} CloudRequest;

/* Pure. Fails with -ENOTCONN if the service is off, and with -EINVAL for a value that would address something else. */
int cloud_url(const Cloud *cloud, const CloudRequest *request, const char **url, Error *err);

/* One try of at most 10 seconds. It blocks, and a write needs the caller's grant. Only 2xx is success: 401 and 403 are
 * -EACCES, 404 is -ENOENT, and other statuses are -EIO. Otherwise it fails as cloud_url and http_call do.
 * `reply` may be NULL. */
int cloud_call(Http *http, const Cloud *cloud, const CloudRequest *request, HttpReply *reply, Error *err);
/* The same, with the reply parsed. Anything but JSON is -EBADMSG. */
int cloud_fetch(Http *http, const Cloud *cloud, const CloudRequest *request, cJSON **out, Error *err);
/* The same, for a reply that must be an array. */
int cloud_list(Http *http, const Cloud *cloud, const CloudRequest *request, cJSON **out, Error *err);
