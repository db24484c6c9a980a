/* Requests to an API server and its replies, as plain data. */
#pragma once

#include "kube/kind.h"
#include "net/http.h"

typedef enum KubeVerb {
    KUBE_GET, /* with no name, a list */
    KUBE_CREATE,
    KUBE_UPDATE,
    KUBE_MERGE_PATCH,
    KUBE_JSON_PATCH,
    KUBE_STRATEGIC_PATCH,
    KUBE_APPLY,
    KUBE_DELETE,
} KubeVerb;

/* Nothing in a request needs to outlive the call that takes it. */
typedef struct KubeRequest {
    KubeVerb verb;
    const Kind *kind;
    const char *namespace, *name, *subresource; /* escaped for you. A create needs a name only with a subresource */
    const char *path;                           /* instead of a kind, such as "/version"; sent as it is */
    const cJSON *body;
    /* Preconditions, put into the body in the way that the verb needs. A mismatch is -ESTALE. */
    const char *uid, *version;

    const char *label_selector, *field_selector;
    const char *query; /* further parameters, already escaped */

    const char *field_manager; /* default: the program's name */
    bool force;                /* apply: take fields from other managers */
    const char *propagation;   /* delete: default "Background" */
    bool immediately;          /* delete: with no grace period */
    bool server_dry_run;       /* the server checks and stores nothing, so it needs no grant */

    const Strings
        *secrets; /* credentials in the body, to keep out of errors and logs; a Secret's data needs no listing */

    bool metadata_only; /* a smaller reply */
    bool no_retry;      /* return a 429 at once, as an eviction wants */
    uint64_t timeout;   /* for each try; 0 is 30 seconds */
} KubeRequest;

/* How a request failed. The error's text has the verb, the object and the server's own words. */
enum {
    KUBE_NOT_FOUND = -ENOENT,            /* no such object; a delete reports success instead */
    KUBE_NOT_SERVED = -ENOSYS,           /* no such kind or path */
    KUBE_EXISTS = -EEXIST,               /* 409 AlreadyExists */
    KUBE_CONFLICT = -ESTALE,             /* 409 Conflict, or a failed precondition */
    KUBE_UNAUTHORIZED = -EKEYREJECTED,   /* 401, or the credential plugin failed */
    KUBE_FORBIDDEN = -EACCES,            /* 403 */
    KUBE_NAMESPACE_TERMINATING = -EROFS, /* 403 with that cause */
    KUBE_EXPIRED = -ERANGE,              /* 410, or a resourceVersion that the server has not reached */
    KUBE_INVALID = -EINVAL,              /* any other 4xx: the same request will fail again */
    KUBE_THROTTLED = -EBUSY,             /* 429 */
    KUBE_SERVER_ERROR = -EIO,            /* 5xx */
    KUBE_FENCED = -ECANCELED,            /* no grant: nothing was sent */
    /* With no reply, the codes of http_call. */
};

typedef struct KubeReply {
    int status;    /* 0 when none came */
    JsonText body; /* the object, or a Status; read it with json_from or scan_path */
    bool unknown;  /* a write that failed, yet may have happened */
} KubeReply;

bool kube_request_writes(const KubeRequest *request);
/* The object's name, which a create has in its body. */
const char *kube_request_name(const KubeRequest *request);
/* Refuses a name or namespace that would address something else, as an empty one addresses a whole collection. */
int kube_request_check(const KubeRequest *request, Error *err);
/* Such as "create Secret team-a/pull". This and the next return memory of the current arena. */
char *kube_request_describe(const KubeRequest *request);
/* The method, path (in `url`), headers and body. */
HttpRequest kube_request_render(const KubeRequest *request, const char *default_field_manager);

/* The code and text for a failed reply or an ERROR event. `body` may be a Status, or anything else. */
int kube_status_error(int status, JsonText body, Error *err);
/* Whether `result` says that the server was not reached or did not answer. */
bool kube_unreachable(int result);
