#include "agent/handover.h"
#include "base/file.h"
#include "base/text.h"
#include <fcntl.h>
#include <sys/stat.h>

enum { SMALL_FILE_LIMIT = 8 << 10 };

bool handover_is_turn(JsonText upgrade, const char *node) {
    JsonText status = scan_path(upgrade, "spec.status"), phase = scan_member(status, "clusterStatus");
    if (scan_present(scan_path(upgrade, "metadata.deletionTimestamp")) || scan_is(phase, "Success") ||
        scan_is(phase, "Failed") || !scan_is(scan_member(scan_member(status, "nodeStatuses"), node), "InProgress"))
        return false;
    /* Of several workers at once, only one can be the current node. */
    return scan_is(scan_member(status, "currentNode"), node) ||
           scan_is(scan_member(scan_member(scan_path(upgrade, "status.nodes"), node), "phase"), "InProgress");
}

static Report describe_run(const HostFiles *files) {
    if (!files->run_started)
        return (Report){0};
    if (!files->exit)
        return (Report){SCRIPT_STARTED, "the script has started"};
    const char *output = text_empty(files->output) ? "" : arena_printf("; its output ends:\n%s", files->output);
    if (text_equal(files->exit, "interrupted"))
        return (Report){SCRIPT_INTERRUPTED, arena_printf("the script was interrupted, as by a reboot%s", output)};
    return (Report){text_equal(files->exit, "0") ? SCRIPT_SUCCEEDED : SCRIPT_FAILED,
                    arena_printf("the script exited with status %s%s", text_cut(files->exit, 16), output)};
}

HandoverPlan handover_plan(const Upgrade *upgrade, const HostFiles *files, bool seen_trigger) {
    if (!upgrade)
        return (HandoverPlan){.withdraw = files->trigger_exists};
    Report report = describe_run(files);
    bool earlier_upgrades = files->script_owner && !text_equal(files->script_owner, upgrade->uid);
    bool install = (!files->script_exists || earlier_upgrades) && !files->run_started && !seen_trigger;
    bool kept = files->trigger_matches && !install;
    return (HandoverPlan){.withdraw = files->trigger_exists && !kept,
                          .install = install,
                          .trigger = !kept && !seen_trigger && !files->run_started,
                          .report = report};
}

static const char *script_name(const Upgrade *upgrade) {
    return arena_printf("upgrade-kubernetes-%s-%s.sh", upgrade->target_text, upgrade->id);
}

const char *handover_script_path(const char *folder, const Upgrade *upgrade) {
    return arena_printf("%s/%s", folder, script_name(upgrade));
}

static const char *trigger_path(const char *folder) {
    return arena_printf("%s/current", folder);
}

/* An absent file leaves NULL. */
static int read_small(const char *path, const char **content, Error *err) {
    char *text = NULL;
    int r = file_read(path, SMALL_FILE_LIMIT, &text, NULL, err);
    *content = r < 0 ? NULL : text_trim(text);
    return r == -ENOENT || r == -ENOTDIR ? 0 : r;
}

/* Whole lines where there are any, with control characters made harmless for a terminal. */
static const char *read_tail(const char *path) {
    AUTO(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return NULL;
    off_t start = MAX(status.st_size - OUTPUT_TAIL_LIMIT, 0);
    char *tail = arena_alloc(OUTPUT_TAIL_LIMIT + 1);
    ssize_t size = pread(fd, tail, OUTPUT_TAIL_LIMIT, start);
    for (ssize_t i = 0; i < size; i++)
        if (((unsigned char)tail[i] < ' ' && tail[i] != '\n') || (unsigned char)tail[i] == 0x7f)
            tail[i] = ' ';
    tail = text_trim(tail);
    const char *newline = start > 0 ? strchr(tail, '\n') : NULL;
    return newline ? newline + 1 : tail;
}

int handover_observe(const char *folder, const Upgrade *upgrade, HostFiles *out, Error *err) {
    *out = (HostFiles){.trigger_exists = access(trigger_path(folder), F_OK) == 0};
    if (!upgrade)
        return 0;
    const char *script = handover_script_path(folder, upgrade), *trigger, *environment;
    int r = read_small(trigger_path(folder), &trigger, err);
    if (r >= 0)
        r = read_small(arena_printf("%s.env", script), &environment, err);
    if (r < 0)
        return r;
    out->trigger_matches = text_equal(trigger, script);
    out->script_exists = access(script, F_OK) == 0;
    const char *owner = text_after(environment, "UPGRADE_UID=");
    out->script_owner = owner ? arena_copy(owner, strcspn(owner, "\n")) : NULL;

    const char *run =
        arena_printf("%s/runs/%s", folder, out->script_exists && !owner ? script_name(upgrade) : upgrade->uid);
    out->run_started = access(run, F_OK) == 0;
    r = read_small(arena_printf("%s/exit", run), &out->exit, err);
    if (out->exit)
        out->output = read_tail(arena_printf("%s/log", run));
    return r;
}

static int remove_file(const char *path, Error *err) {
    return unlink(path) < 0 && errno != ENOENT ? error_set(err, -errno, "remove %s: %m", path) : 0;
}

/* The folders above it also hold what users run at login, so they stay readable. */
static int make_private_folder(const char *folder, Error *err) {
    int r = file_make_folder(folder, 0755, err);
    return r >= 0 && chmod(folder, 0700) < 0 ? error_set(err, -errno, "restrict %s: %m", folder) : r;
}

int handover_install(const char *folder, const Upgrade *upgrade, const char *node, const char *script, size_t size,
                     Error *err) {
    const char *path = handover_script_path(folder, upgrade);
    const char *environment = arena_printf("UPGRADE_UID=%s\nUPGRADE_ID=%s\nTARGET_VERSION=%s\nNODE_NAME=%s\n",
                                           upgrade->uid, upgrade->id, upgrade->target_text, node);
    int r = make_private_folder(folder, err);
    if (r >= 0) /* An earlier upgrade's script must not pass for this one's after a crash. */
        r = remove_file(path, err);
    if (r >= 0)
        r = file_write(arena_printf("%s.env", path), environment, strlen(environment), 0600, err);
    return r < 0 ? r : file_write(path, script, size, 0700, err);
}

int handover_trigger(const char *folder, const Upgrade *upgrade, Error *err) {
    const char *script = handover_script_path(folder, upgrade);
    return file_write(trigger_path(folder), script, strlen(script), 0600, err);
}

int handover_withdraw(const char *folder, Error *err) {
    return remove_file(trigger_path(folder), err);
}
