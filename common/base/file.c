/* Whole files. Only file_read needs a current arena. */
#include "base/file.h"

#include "base/arena.h"
#include "base/buf.h"
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>

int file_read(const char *path, size_t limit, char **content, size_t *size, Error *err) {
    AUTO(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return error_set(err, -errno, "open %s: %m", path);
    AUTO(buf_release) Buf bytes = {0};
    for (;;) {
        char chunk[8192];
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got == 0)
            break;
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return error_set(err, -errno, "read %s: %m", path);
        if ((size_t)got > limit - bytes.size)
            return error_set(err, -EFBIG, "%s is larger than the limit of %zu bytes", path, limit);
        buf_append(&bytes, chunk, (size_t)got);
    }
    *content = arena_copy(bytes.data, bytes.size);
    if (size)
        *size = bytes.size;
    return 0;
}

int fd_write_all(int fd, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return -errno;
        done += (size_t)MAX(written, 0);
    }
    return 0;
}

/* Makes a rename last through a power cut, where the file system can. */
static void sync_folder(const char *folder) {
    AUTO(fd_release) int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        fsync(fd);
}

int file_write(const char *path, const void *bytes, size_t size, mode_t mode, Error *err) {
    ARENA_SCOPE(scratch);
    const char *folder = dirname(arena_strdup(path));
    /* The dot hides it from programs that watch the folder, such as the kubelet. */
    char *temporary = arena_printf("%s/.watchbill-XXXXXX", folder);
    AUTO(fd_release) int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return error_set(err, -errno, "write %s: %m", path);
    int r = fd_write_all(fd, bytes, size);
    if (r == 0 && (fchmod(fd, mode) < 0 || fsync(fd) < 0 || rename(temporary, path) < 0))
        r = -errno;
    if (r < 0) {
        unlink(temporary);
        return error_set(err, r, "write %s: %m", path);
    }
    sync_folder(folder);
    return 0;
}

static int make_one_folder(const char *path, mode_t mode) {
    int r = mkdir(path, mode) < 0 ? -errno : 0;
    struct stat status;
    if (r < 0 && stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? 0 : -ENOTDIR;
    return r;
}

int file_make_folder(const char *path, mode_t mode, Error *err) {
    ARENA_SCOPE(scratch);
    const char *end = path;
    do {
        end = strchrnul(end + strspn(end, "/"), '/');
        const char *part = arena_copy(path, (size_t)(end - path));
        int r = make_one_folder(part, mode);
        if (r < 0)
            return error_set(err, r, "create folder %s: %m", part);
    } while (*end);
    return 0;
}
