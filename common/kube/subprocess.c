/* Runs a program. It starts with default signals and no descriptor of ours, in a process group of its own, so that a
 * time-out ends its children too. Its exit is polled for: the pipes say nothing, since a helper that it leaves behind
 * may hold them open, and SIGCHLD belongs to the main loop. */
#include "kube/subprocess.h"

#include "base/buf.h"
#include "base/clock.h"
#include "base/text.h"
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

enum { POLL_MSEC = 10, CHUNK_SIZE = 16 << 10, STDERR_LIMIT = 2048 };

typedef struct Stream {
    int reader, writer;
    Buf bytes;
    size_t limit; /* once it holds more, the rest is dropped */
} Stream;

static void close_end(int *fd) {
    fd_release(fd);
    *fd = -1;
}

static void stream_release(Stream *stream) {
    close_end(&stream->reader);
    close_end(&stream->writer);
    buf_release(&stream->bytes);
}

static int stream_open(Stream *stream, Error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(err, -errno, "make a pipe: %m");
    stream->reader = ends[0];
    stream->writer = ends[1];
    return fcntl(stream->reader, F_SETFL, O_NONBLOCK) < 0 ? error_set(err, -errno, "set up a pipe: %m") : 0;
}

/* Reads what is there now. A writer that never pauses holds it only until the limit. */
static void stream_drain(Stream *stream) {
    char chunk[CHUNK_SIZE];
    while (stream->reader >= 0) {
        ssize_t size = read(stream->reader, chunk, sizeof chunk);
        if (size == 0)
            close_end(&stream->reader);
        if (size <= 0 || stream->bytes.size > stream->limit)
            return;
        buf_append(&stream->bytes, chunk, (size_t)size);
    }
}

static char *const *null_terminated(const Strings *strings) {
    char **array = arena_array(strings->count + 1, sizeof(char *));
    for (size_t i = 0; i < strings->count; i++)
        array[i] = arena_strdup(strings->items[i]);
    return array;
}

static int spawn(const Subprocess *process, const Stream *out, const Stream *errors, pid_t *pid, Error *err) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out->writer, STDOUT_FILENO);
    if (!process->on_terminal) {
        posix_spawn_file_actions_adddup2(&actions, errors->writer, STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    /* Only the foreground group may read a terminal. */
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                  (process->on_terminal ? 0 : POSIX_SPAWN_SETPGROUP)));

    char *const *arguments = null_terminated(&process->arguments);
    int r = posix_spawnp(pid, arguments[0], &actions, &attributes, arguments, null_terminated(&process->environment));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return r ? error_set(err, -r, "it cannot be started: %m") : 0;
}

static int check_limits(const Subprocess *process, const Stream *out, uint64_t deadline, Error *err) {
    if (out->bytes.size > out->limit)
        return error_set(err, -EFBIG, "it printed more than %zu bytes", out->limit);
    if (process->stop && atomic_load(process->stop))
        return error_set(err, -ECANCELED, "it was stopped");
    if (clock_now() >= deadline)
        return error_set(err, -ETIMEDOUT, "it did not finish within %s", duration_format(process->timeout));
    return 0;
}

static int check_status(int status, Error *err) {
    if (WIFSIGNALED(status))
        return error_set(err, -EIO, "it was killed by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) ? error_set(err, -EIO, "it exited with status %d", WEXITSTATUS(status)) : 0;
}

static int follow(const Subprocess *process, pid_t pid, Stream *out, Stream *errors, int *exit_status, Error *err) {
    uint64_t deadline = clock_now() + process->timeout;
    for (;;) {
        struct pollfd readers[] = {{.fd = out->reader, .events = POLLIN}, {.fd = errors->reader, .events = POLLIN}};
        (void)poll(readers, COUNT(readers), POLL_MSEC);
        int status = 0;
        bool ended = waitpid(pid, &status, WNOHANG) != 0; /* with ECHILD too */
        stream_drain(out);
        stream_drain(errors);
        *exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        int r = check_limits(process, out, ended ? NEVER : deadline, err);
        if (ended)
            return r < 0 ? r : check_status(status, err);
        if (r < 0) {
            kill(process->on_terminal ? pid : -pid, SIGKILL);
            (void)TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
            return r;
        }
    }
}

int subprocess_run(const Subprocess *process, SubprocessOutput *output, Error *err) {
    AUTO(stream_release) Stream out = {.reader = -1, .writer = -1, .limit = process->output_limit};
    AUTO(stream_release) Stream errors = {.reader = -1, .writer = -1, .limit = STDERR_LIMIT};
    pid_t pid = 0;
    int status = 0;
    int r = stream_open(&out, err);
    if (r >= 0)
        r = stream_open(&errors, err);
    if (r >= 0)
        r = spawn(process, &out, &errors, &pid, err);
    close_end(&out.writer);
    close_end(&errors.writer);
    if (r >= 0)
        r = follow(process, pid, &out, &errors, &status, err);
    *output = (SubprocessOutput){arena_strdup(buf_text(&out.bytes)), arena_strdup(buf_text(&errors.bytes)), status};
    return r;
}

Strings environment_inherited(void) {
    Strings environment = {0};
    for (char **variable = environ; variable && *variable; variable++)
        if (!text_after(*variable, "NOTIFY_SOCKET=") && !text_after(*variable, "WATCHDOG_") &&
            !text_after(*variable, "WATCHBILL_SUPERVISOR_"))
            VEC_PUSH(&environment, *variable);
    return environment;
}

void environment_set(Strings *environment, const char *variable) {
    size_t name_size = strcspn(variable, "=") + 1;
    VEC_EACH(earlier, environment)
        if (strncmp(*earlier, variable, name_size) == 0) {
            *earlier = variable;
            return;
        }
    VEC_PUSH(environment, variable);
}
