/* Other threads run while we fork, so everything is prepared first, and the child makes only system calls. */
#include "launch.h"

#include "base/file.h"
#include "kube/subprocess.h"
#include "runtime/link.h"
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum { LINK_FD = 3, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

Strings launch_environment(const ChildSpec *daemon) {
    Strings environment = environment_inherited();
    VEC_EACH(variable, &daemon->environment)
        environment_set(&environment, *variable);
    return environment;
}

/* Without the privilege to raise the hard limit, the child gets all that it allows. */
static void apply_limit(int resource, Limit limit) {
    struct rlimit wanted = {limit.value, limit.value};
    if (!limit.set || setrlimit(resource, &wanted) == 0 || getrlimit(resource, &wanted) < 0)
        return;
    wanted.rlim_cur = wanted.rlim_max;
    setrlimit(resource, &wanted);
}

static void reset_signals(void) {
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* A process group of its own keeps a terminal's Ctrl-C from the child: ours would be its second signal, which means
 * "exit without finishing". */
__attribute__((noreturn)) static void become_daemon(const ChildSpec *daemon, pid_t parent, int fd, Strings arguments,
                                                    Strings environment) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent || setpgid(0, 0) < 0 || dup2(fd, LINK_FD) < 0 ||
        fcntl(LINK_FD, F_SETFD, 0) < 0)
        _exit(EXIT_CANNOT_RUN);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing > STDIN_FILENO)
        dup2(nothing, STDIN_FILENO);
    close_range(LINK_FD + 1, ~0U, 0);
    apply_limit(RLIMIT_NOFILE, daemon->open_files);
    apply_limit(RLIMIT_CORE, daemon->core_size);
    reset_signals();
    execve(daemon->path, (char *const *)arguments.items, (char *const *)environment.items);
    _exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int launch(const ChildSpec *daemon, pid_t *pid, int *link_fd, Error *err) {
    Strings arguments = {0}, environment = launch_environment(daemon);
    VEC_PUSH(&arguments, daemon->path);
    VEC_EACH(argument, &daemon->arguments)
        VEC_PUSH(&arguments, *argument);
    VEC_PUSH(&arguments, NULL);
    VEC_PUSH(&environment, arena_printf(LINK_VARIABLE "=%d", LINK_FD));
    VEC_PUSH(&environment, NULL);

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_set(err, -errno, "make a socket pair: %m");
    AUTO(fd_release) int theirs = ends[1];
    pid_t parent = getpid(), forked = fork();
    if (forked == 0)
        become_daemon(daemon, parent, theirs, arguments, environment);
    if (forked < 0) {
        int r = error_set(err, -errno, "fork: %m");
        close(ends[0]);
        return r;
    }
    *pid = forked;
    *link_fd = ends[0];
    return 0;
}

const char *launch_describe_end(const siginfo_t *end) {
    int number = end->si_status;
    if (end->si_code != CLD_EXITED) {
        const char *name = sigabbrev_np(number);
        return arena_printf("was killed by %s (signal %d, status %d)%s",
                            name ? arena_printf("SIG%s", name) : "a signal", number, 128 + number,
                            end->si_code == CLD_DUMPED ? " and dumped core" : "");
    }
    const char *meaning = "";
    if (number == EXIT_NOT_FOUND)
        meaning = " (the program or a library is missing)";
    else if (number == EXIT_CANNOT_RUN)
        meaning = " (the program cannot be run)";
    return arena_printf("exited with status %d%s", number, meaning);
}

uint64_t launch_resident_memory(pid_t pid) {
    char *text = NULL;
    if (file_read(arena_printf("/proc/%d/statm", (int)pid), 256, &text, NULL, NULL) < 0)
        return 0;
    return strtoull(strchrnul(text, ' '), NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}
