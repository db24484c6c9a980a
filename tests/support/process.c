/* Runs programs for a test. A process that has ended is not reaped until the test ends, so its pid and its group's id
 * stay ours, and a signal can never reach a stranger. */
#include "support/process.h"

#include "base/file.h"
#include "base/text.h"
#include "base/vec.h"
#include "support/internal/run.h"
#include <fcntl.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { RUNNING = -1 };

struct Process {
    pid_t pid;
    char *name, *log_path;
    atomic_bool awaited; /* the test has seen how it ended */
    atomic_bool frozen;
};

static const char *find_program(const char *program) {
    static const char *const folders[] = {BIN_DIR, TEST_BIN_DIR};
    if (strchr(program, '/'))
        return program;
    ARRAY_EACH(folder, folders) {
        const char *path = arena_printf("%s/%s", *folder, program);
        if (access(path, X_OK) == 0)
            return path;
    }
    return program;
}

/* Whether a variable of ours could lead a program to something real, or belongs to the test runner. */
static bool is_withheld(const char *variable) {
    static const char *const patterns[] = {"KUBECONFIG=*", "KUBERNETES_SERVICE_*", "*_PROXY=*",        "AWS_*",
                                           "BXFI_*",       "NOTIFY_SOCKET=*",      "JOURNAL_STREAM=*", "WATCHDOG_*"};
    ARRAY_EACH(pattern, patterns) {
        if (fnmatch(*pattern, variable, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static void change_variable(Strings *variables, const char *change) {
    size_t length = strcspn(change, "="), kept = 0;
    VEC_EACH(variable, variables) {
        if (strncmp(*variable, change, length) != 0 || (*variable)[length] != '=')
            variables->items[kept++] = *variable;
    }
    variables->count = kept;
    if (change[length])
        VEC_PUSH(variables, change);
}

static char **make_environment(const char *const *changes) {
    Strings variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!is_withheld(*variable))
            VEC_PUSH(&variables, *variable);
    change_variable(&variables, arena_printf("HOME=%s", test_path("")));
    for (; changes && *changes; changes++)
        change_variable(&variables, *changes);
    VEC_PUSH(&variables, NULL);
    return (char **)variables.items;
}

static void become(char **argv, char **environment, const char *folder, int log, pid_t parent) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (getppid() == parent && chdir(folder) == 0 && nothing >= 0 && dup2(nothing, 0) >= 0 && dup2(log, 1) >= 0 &&
        dup2(log, 2) >= 0) {
        closefrom(3);
        execvpe(argv[0], argv, environment);
    }
    static const char complaint[] = "the program could not be started; is it built?\n";
    _exit(write(2, complaint, sizeof complaint - 1) < 0 ? 126 : 127);
}

static int exit_status(const Process *process) {
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid == 0)
        return RUNNING;
    return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

static bool is_crash(int status) {
    int signal = status - 128;
    return signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
}

static void end_process(void *context) {
    Process *process = context;
    /* A SIGCONT that reaches an exiting process cancels the stop that LeakSanitizer then waits for, for ever. */
    if (process->frozen)
        process_signal(process, SIGCONT);
    process_signal(process, SIGTERM);
    Waiting waiting = waiting_begin(PATIENCE);
    while (process_running(process) && waiting_pause(&waiting)) {
    }
    int status = exit_status(process);
    if (status == RUNNING)
        run_fail_late(arena_printf("%s did not stop after SIGTERM", process->name));
    else if (is_crash(status) && !process->awaited)
        run_fail_late(arena_printf("%s crashed with SIG%s", process->name, sigabbrev_np(status - 128)));
    if (process_logged(process, "Sanitizer") || process_logged(process, ": runtime error: "))
        run_fail_late(arena_printf("a sanitizer reported on %s", process->name));
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
}

static void free_process(void *context) {
    Process *process = context;
    free(process->name);
    free(process->log_path);
    free(process);
}

Process *process_start(const char *program, const char *const *args, const char *const *env) {
    static int started;
    Strings argv = {0};
    VEC_PUSH(&argv, find_program(program));
    for (; args && *args; args++)
        VEC_PUSH(&argv, *args);
    VEC_PUSH(&argv, NULL);
    char **environment = make_environment(env);
    const char *folder = run_folder();

    const char *log_path = test_path(arena_printf("%02d-%s.log", ++started, basename(program)));
    AUTO(fd_release) int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    pid_t parent = getpid(), pid = log < 0 ? -1 : fork();
    if (pid < 0)
        test_fail("cannot start %s: %s", program, strerror(errno));
    if (pid == 0)
        become((char **)argv.items, environment, folder, log, parent);
    setpgid(pid, pid);

    Process *process = heap_alloc(sizeof *process);
    process->pid = pid;
    process->name = heap_strdup(basename(program));
    process->log_path = heap_strdup(log_path);
    test_at_end(END_PROCESSES, end_process, process);
    test_at_end(END_MEMORY, free_process, process);
    return process;
}

pid_t process_pid(const Process *process) {
    return process->pid;
}

bool process_running(Process *process) {
    return exit_status(process) == RUNNING;
}

void process_signal(Process *process, int signal) {
    if (signal == SIGSTOP || signal == SIGCONT)
        process->frozen = signal == SIGSTOP;
    kill(process->pid, signal);
}

void process_kill(Process *process) {
    process_signal(process, SIGKILL);
    EVENTUALLY(!process_running(process), "%s survived SIGKILL", process->name);
}

int process_wait(Process *process) {
    EVENTUALLY_WITHIN(3 * PATIENCE, !process_running(process), "%s did not end", process->name);
    process->awaited = true;
    return exit_status(process);
}

int process_stop(Process *process) {
    process_signal(process, SIGTERM);
    int status = process_wait(process);
    process->awaited = false;
    return status;
}

const char *process_output(Process *process) {
    int status = process_wait(process);
    if (status != 0)
        test_fail("%s ended with status %d", process->name, status);
    return process_log(process);
}

const char *process_log(const Process *process) {
    char *text;
    Error err;
    if (file_read(process->log_path, INT32_MAX, &text, NULL, &err) < 0)
        test_fail("%s", err.text);
    return text;
}

int process_logged(const Process *process, const char *text) {
    ARENA_SCOPE(scratch);
    int count = 0;
    Strings lines = strings_split(process_log(process), '\n');
    VEC_EACH(line, &lines)
        count += strstr(*line, text) != NULL;
    return count;
}

static bool logged_or_ended(Process *process, const char *text) {
    return !process_running(process) || process_logged(process, text) > 0;
}

const char *process_await(Process *process, const char *text) {
    EVENTUALLY(logged_or_ended(process, text), "%s did not log \"%s\"", process->name, text);
    Strings lines = strings_split(process_log(process), '\n');
    VEC_EACH(line, &lines) {
        if (strstr(*line, text))
            return *line;
    }
    test_fail("%s ended with status %d before it logged \"%s\"", process->name, exit_status(process), text);
}
