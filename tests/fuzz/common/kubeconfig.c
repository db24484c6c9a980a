/* A kubeconfig from an object never names a program or a local file, and never breaks a header line. */
#include "fuzz.h"
#include "kube/config.h"

void fuzz_one(const char *text, size_t size) {
    KubeConfig read;
    if (kubeconfig_parse_untrusted("input", unterminated(text, size), size, &read, NULL) < 0)
        return;
    KubeConfig config = kubeconfig_copy(&read);
    HOLDS(!config.exec.command && !config.ca_file && !config.certificate_file && !config.key_file &&
          !config.token_file);
    HOLDS(!text_empty(config.server) && !strpbrk(config.server, "\r\n"));
    VEC_EACH(header, &config.impersonation)
        HOLDS(!strpbrk(*header, "\r\n"));
}
