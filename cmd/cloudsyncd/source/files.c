#include "source/files.h"
#include "base/text.h"
#include <dirent.h>
#include <sys/stat.h>

typedef struct Identity {
    dev_t device;
    ino_t inode;
} Identity;

typedef struct Walk {
    const char *root;
    Strings *paths;
    VEC(Identity) seen;
    size_t entries, bytes;
    Error *err;
} Walk;

static int visit_folder(Walk *walk, const char *path, int depth);

static bool has_source_ending(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0 || strcasecmp(dot, ".json") == 0);
}

static bool first_visit(Walk *walk, const struct stat *status) {
    VEC_EACH(seen, &walk->seen)
        if (seen->inode == status->st_ino && seen->device == status->st_dev)
            return false;
    VEC_PUSH(&walk->seen, (Identity){status->st_dev, status->st_ino});
    return true;
}

/* A link that leads nowhere fails the walk whatever its name, as it may stand for a folder of sources. */
static int visit(Walk *walk, const char *path, int depth) {
    struct stat status;
    if (stat(path, &status) < 0)
        return error_set(walk->err, -errno, "read %s: %m", path);
    if (S_ISDIR(status.st_mode))
        return first_visit(walk, &status) ? visit_folder(walk, path, depth) : 0;
    if (depth == 0)
        return error_set(walk->err, -ENOTDIR, "%s is no folder; give --source-dir the folder that holds it", path);
    if (!has_source_ending(path) || !first_visit(walk, &status))
        return 0;
    if (!S_ISREG(status.st_mode))
        return error_set(walk->err, -EINVAL, "%s is no regular file; move it away", path);
    walk->bytes += (size_t)status.st_size;
    if (walk->bytes > FOLDER_SIZE_LIMIT)
        return error_set(walk->err, -EFBIG, "the files in %s are larger than the limit of %d MiB in all", walk->root,
                         FOLDER_SIZE_LIMIT >> 20);
    VEC_PUSH(walk->paths, path);
    return 0;
}

static int read_names(Walk *walk, const char *path, Strings *names) {
    DIR *folder = opendir(path);
    if (!folder)
        return error_set(walk->err, -errno, "read %s: %m", path);
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(folder)) && walk->entries <= FOLDER_ENTRY_LIMIT) {
        if (entry->d_name[0] == '.' || text_equal(entry->d_name, "lost+found"))
            continue;
        walk->entries++;
        VEC_PUSH(names, arena_strdup(entry->d_name));
    }
    int r = -errno;
    closedir(folder);
    if (walk->entries > FOLDER_ENTRY_LIMIT)
        return error_set(walk->err, -EFBIG, "%s holds more than %d files and folders", walk->root, FOLDER_ENTRY_LIMIT);
    return r < 0 ? error_set(walk->err, r, "read %s: %m", path) : 0;
}

static int visit_folder(Walk *walk, const char *path, int depth) {
    if (depth > FOLDER_DEPTH_LIMIT)
        return error_set(walk->err, -EFBIG, "%s is more than %d folders deep", path, FOLDER_DEPTH_LIMIT);
    Strings names = {0};
    int r = read_names(walk, path, &names);
    strings_sort(&names);
    for (size_t i = 0; r == 0 && i < names.count; i++)
        r = visit(walk, arena_printf("%s%s%s", path, text_ends_with(path, "/") ? "" : "/", names.items[i]), depth + 1);
    return r;
}

int files_find(const char *folder, Strings *paths, Error *err) {
    *paths = (Strings){0};
    return visit(&(Walk){.root = folder, .paths = paths, .err = err}, folder, 0);
}
