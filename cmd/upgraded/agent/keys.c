#include "agent/keys.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "containership/names.h"
#include "one_key.h"
#include "runtime/pass.h"
#include <ctype.h>
#include <sys/stat.h>

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

/* "<type> <base64>[ comment]", on one line. */
static bool is_public_key(const char *key) {
    for (const char *c = key; *c; c++)
        if (iscntrl((unsigned char)*c))
            return false;
    size_t type = strspn(key, ALPHANUMERIC "-@.");
    if (type == 0 || key[type] != ' ' || strlen(key) > SSH_KEY_LIMIT)
        return false;
    const char *body = key + type + strspn(key + type, " ");
    size_t size = strspn(body, ALPHANUMERIC "+/=");
    return size > 0 && (body[size] == '\0' || body[size] == ' ');
}

int keys_append(Buf *file, const cJSON *user, const char *folder, Error *err) {
    const char *id = text_replace(text_or(json_string(user, "spec.id"), json_string(user, "metadata.name")), "-", "");
    if (!isalnum((unsigned char)id[0]) || strlen(id) > USER_ID_LIMIT || id[strspn(id, ALPHANUMERIC "._")])
        return error_set(err, -EINVAL, "spec.id cannot name an account; use up to %d letters, digits and ._-",
                         USER_ID_LIMIT);
    int r = 0, index = 0;
    JSON_EACH(item, json_get(user, "spec.ssh_keys")) {
        const char *key = text_trim(json_string(item, "key"));
        if (is_public_key(key))
            buf_printf(file, "command=\"%s/scripts/containership_login.sh %s\" %s\n", folder, id, key);
        else
            r = error_set(err, -EINVAL, "spec.ssh_keys[%d] is left out; write its type, a space and the key", index);
        index++;
    }
    return r;
}

/* Optional, so that upgrades do not wait for a CRD that is cloudsyncd's. */
static const WatchSpec user_watch = {.kind = &kind_user, .namespace = HOME_NAMESPACE, .optional = true};

static const char *file_path(const Pass *pass) {
    return arena_printf("%s/home/.ssh/authorized_keys", (const char *)pass->context);
}

/* sshd reads the file as the account that logs in, so it goes to the owner of its folder. */
static int write_keys(Pass *pass, void *content, Error *err) {
    const char *home = arena_printf("%s/home", (const char *)pass->context), *ssh = arena_printf("%s/.ssh", home);
    int r = file_make_folder(home, 0755, err);
    if (r >= 0)
        r = file_make_folder(ssh, 0700, err);
    if (r < 0)
        return r;
    struct stat folder;
    if (lstat(ssh, &folder) < 0 || !S_ISDIR(folder.st_mode))
        return error_set(err, -ENOTDIR, "%s is a link; make it a folder", ssh);
    r = file_write(file_path(pass), content, strlen(content), 0600, err);
    if (r >= 0 && folder.st_uid != geteuid() && lchown(file_path(pass), folder.st_uid, folder.st_gid) < 0)
        return error_set(err, -errno, "give %s to the owner of its folder: %m", file_path(pass));
    return r;
}

static int reconcile(Pass *pass, UNUSED Error *err) {
    if (!view_synced(pass->view, &user_watch))
        return 0;
    Entries users = view_list(pass->view, &user_watch, NULL);
    entries_sort_by_name(&users);
    AUTO(buf_release) Buf wanted = {0};
    VEC_EACH(user, &users) {
        Error problem;
        if (!(*user)->deleted && keys_append(&wanted, entry_json(*user), pass->context, &problem) < 0)
            log_warn("User %s: %s", (*user)->name, problem.text);
    }
    char *present;
    if (pass->failures > 0 || file_read(file_path(pass), wanted.size + 1, &present, NULL, NULL) < 0 ||
        !text_equal(present, buf_text(&wanted)))
        pass_add(pass, (Action){.name = "write-keys",
                                .description = arena_printf("write %s", file_path(pass)),
                                .params = arena_strdup(buf_text(&wanted)),
                                .run = write_keys});
    return 0;
}

int keys_setup(Runtime *runtime, const char *folder, Error *err) {
    static const Trigger triggers[] = {{&user_watch, wake_one_key}, {0}};
    ControllerSpec spec = {.name = "authorized-keys",
                           .triggers = triggers,
                           .reconcile = reconcile,
                           .started = start_one_key,
                           .context = (void *)folder,
                           .max_backoff = MINUTE};
    return runtime_register(runtime, &spec, err);
}
