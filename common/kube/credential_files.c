/* Reads credentials. Files are opened by path each time, because they rotate by a swap of symbolic links. */
#include "kube/credential_files.h"

#include "base/file.h"
#include "base/text.h"
#include <ctype.h>
#include <sys/stat.h>

enum { FILE_LIMIT = 16 << 20 };

int credential_check_line(const char *name, const char *text, Error *err) {
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            return error_set(err, -EINVAL, "%s holds a line break or another control character; remove it", name);
    return 0;
}

/* Leaves `text` alone if there is no `path`. */
static int read_file(const char *field, const char *path, const char **text, Error *err) {
    if (!path)
        return 0;
    struct stat info;
    if (stat(path, &info) < 0)
        return error_set(err, -errno, "%s %s: %m; check the path", field, path);
    /* A pipe could be read only once, and might block. */
    if (!S_ISREG(info.st_mode))
        return error_set(err, -EINVAL, "%s %s is not a regular file; check the path", field, path);
    char *content = NULL;
    int r = file_read(path, FILE_LIMIT, &content, NULL, err);
    if (r < 0)
        return error_wrap(err, r, "%s", field);
    *text = content;
    return 0;
}

static const char *origin(const char *field, const char *path) {
    return path ? arena_printf("%s %s", field, path) : arena_printf("%s-data", field);
}

static bool unchanged(const char *known, const char *text) {
    return known && text_equal(known, text);
}

int credential_read_ca(const KubeConfig *config, CredentialTexts *texts, Error *err) {
    const char *ca = config->ca;
    int r = read_file("certificate-authority", config->ca_file, &ca, err);
    if (r < 0 || !ca || unchanged(texts->ca, ca))
        return r;
    r = certificate_check_bundle(ca, err);
    if (r < 0)
        return error_wrap(err, r, "%s", origin("certificate-authority", config->ca_file));
    texts->ca = ca;
    return 0;
}

int credential_read_pair(const KubeConfig *config, CredentialTexts *texts, Error *err) {
    CertificatePair pair = {config->certificate, config->key};
    int r = read_file("client-certificate", config->certificate_file, &pair.certificate, err);
    if (r < 0 || !pair.certificate)
        return r;
    r = read_file("client-key", config->key_file, &pair.key, err);
    if (r < 0 || (unchanged(texts->pair.certificate, pair.certificate) && unchanged(texts->pair.key, pair.key)))
        return r;
    r = certificate_check_pair(&pair, err);
    if (r < 0)
        return error_wrap(err, r, "%s with %s", origin("client-certificate", config->certificate_file),
                          origin("client-key", config->key_file));
    texts->pair = pair;
    return 0;
}

static int read_token_file(const char *path, const char **token, Error *err) {
    const char *text = NULL;
    int r = read_file("tokenFile", path, &text, err);
    if (r < 0)
        return r;
    text = text_trim(text_or(text_after(text, "\xEF\xBB\xBF"), text));
    if (text_empty(text))
        return error_set(err, -EINVAL, "tokenFile %s is empty; write the token into it", path);
    r = credential_check_line(arena_printf("tokenFile %s", path), text, err);
    if (r >= 0)
        *token = text;
    return r;
}

int credential_read_token(const KubeConfig *config, CredentialTexts *texts, Error *err) {
    int r = config->token_file ? read_token_file(config->token_file, &texts->token, err) : 0;
    if (!texts->token)
        texts->token = config->token;
    return config->token && text_equal(texts->token, config->token) ? 0 : r;
}
