/* Whole files. */
#pragma once

#include "base/error.h"
#include <sys/types.h>

/* Reads a file or pipe into the current arena, followed by a NUL. `size` may be NULL.
 * More than `limit` bytes is -EFBIG. */
int file_read(const char *path, size_t limit, char **content, size_t *size, Error *err);
/* Replaces the file through a synced temporary file and a rename, so a reader sees all of it or none. */
int file_write(const char *path, const void *bytes, size_t size, mode_t mode, Error *err);
/* Creates a folder and its missing parents. */
int file_make_folder(const char *path, mode_t mode, Error *err);
/* Writes on after a short or interrupted write. Returns 0 or a negative errno. */
int fd_write_all(int fd, const void *bytes, size_t size);
