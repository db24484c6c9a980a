/* Reads failed replies. It decides on the code, the reason and the causes, never on the message. */
#include "kube/request.h"

#include "base/text.h"

static bool has_cause(JsonText status, const char *member, const char *value) {
    SCAN_EACH(cause, scan_path(status, "details.causes"))
        if (scan_is(scan_member(cause.value, member), value))
            return true;
    return false;
}

static int classify(int code, JsonText status) {
    switch (code) {
    case 401:
        return KUBE_UNAUTHORIZED;
    case 403:
        return has_cause(status, "reason", "NamespaceTerminating") ? KUBE_NAMESPACE_TERMINATING : KUBE_FORBIDDEN;
    case 404:
        return scan_present(scan_path(status, "details.name")) ? KUBE_NOT_FOUND : KUBE_NOT_SERVED;
    case 409:
        return scan_is(scan_member(status, "reason"), "AlreadyExists") ? KUBE_EXISTS : KUBE_CONFLICT;
    case 410:
        return KUBE_EXPIRED;
    case 422:
        return has_cause(status, "field", "metadata.uid") ? KUBE_CONFLICT : KUBE_INVALID;
    case 429:
        return KUBE_THROTTLED;
    default:
        if (has_cause(status, "reason", "ResourceVersionTooLarge"))
            return KUBE_EXPIRED;
        return code / 100 == 4 ? KUBE_INVALID : KUBE_SERVER_ERROR;
    }
}

int kube_status_error(int status, JsonText body, Error *err) {
    int result = classify(status, body);
    const char *message = scan_string(scan_member(body, "message"));
    /* The server quotes the whole patched object here, and that may be a Secret. */
    if (has_cause(body, "field", "patch"))
        message = "the patched object does not fit its kind's schema";
    if (result == KUBE_NOT_SERVED)
        return error_set(err, result, "the server does not serve this resource (HTTP 404); is its CRD installed?");
    return error_set(err, result, "%s (HTTP %d)", text_or(message, "the reply is not a Kubernetes Status"), status);
}

bool kube_unreachable(int result) {
    return result == -ECONNREFUSED || result == -ECONNRESET || result == -ETIMEDOUT || result == -EPROTO;
}
