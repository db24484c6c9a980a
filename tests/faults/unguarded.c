/* Takes a guard out of a daemon, for the tests that show that the harness can fail. The linker's --wrap puts these
 * functions before the library's in a program that only those tests build. $WITHOUT_GUARD names the guard. */
#include "base/text.h"
#include "kube/request.h"
#include "net/caller.h"

__typeof__(kube_request_render) __real_kube_request_render, __wrap_kube_request_render;
__typeof__(guard_check) __real_guard_check, __wrap_guard_check;

static bool lacks(const char *guard) {
    return text_equal(getenv("WITHOUT_GUARD"), guard);
}

HttpRequest __wrap_kube_request_render(const KubeRequest *request, const char *default_field_manager) {
    KubeRequest sent = *request;
    if (lacks("preconditions"))
        sent.uid = sent.version = NULL;
    return __real_kube_request_render(&sent, default_field_manager);
}

int __wrap_guard_check(const WriteGuard *guard, uint64_t *deadline, Error *err) {
    return lacks("fence") ? 0 : __real_guard_check(guard, deadline, err);
}
