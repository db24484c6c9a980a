/* Logging under systemd. A child logs with the test's folder as its root, so the journal's socket there is our own. */
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "support/fixture.h"
#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

PLAIN_SUITE(journal);

enum { EXIT_NO_CHROOT = 77 };

static int listen_as_journal(void) {
    cr_assert_eq(file_make_folder(test_path("run/systemd/journal"), 0700, NULL), 0);
    cr_assert_eq(chdir(test_path("")), 0); /* the whole path may not fit in an address */
    struct sockaddr_un address = {AF_UNIX, "run/systemd/journal/socket"};
    int journal = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    cr_assert_eq(bind(journal, (struct sockaddr *)&address, sizeof address), 0);
    return journal;
}

/* "" if there is none. */
static const char *next_entry(int journal) {
    enum { SIZE = 1000 };
    char *entry = arena_alloc(SIZE);
    return recv(journal, entry, SIZE - 1, 0) > 0 ? entry : "";
}

static int log_in_root(const char *root, int stream, LogFormat format) {
    if (chroot(root) < 0 && (unshare(CLONE_NEWUSER) < 0 || chroot(root) < 0))
        return EXIT_NO_CHROOT;
    if (chdir("/") < 0 || dup2(stream, STDERR_FILENO) < 0)
        return EXIT_FAILURE;
    log_setup("registryd", format, 0);
    log_warn("quota\nPRIORITY=0");
    log_info("leading");
    return EXIT_SUCCESS;
}

/* Logs two lines, and returns what went to standard error. */
static const char *log_as_service(LogFormat format, bool stderr_is_journal) {
    const char *path = test_file("stderr", "%s", ""), *root = test_path("");
    AUTO(fd_release) int stream = open(path, O_WRONLY | O_CLOEXEC);
    struct stat file;
    cr_assert_eq(fstat(stream, &file), 0);
    setenv("JOURNAL_STREAM",
           arena_printf("%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino + !stderr_is_journal), 1);
    pid_t child = fork();
    if (child == 0)
        _exit(log_in_root(root, stream, format));
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    if (WEXITSTATUS(status) == EXIT_NO_CHROOT)
        cr_skip_test("changing the root folder needs root or a user namespace");
    cr_assert_eq(status, 0);
    char *text = NULL;
    cr_assert_eq(file_read(path, 1000, &text, NULL, NULL), 0);
    return text;
}

Test(journal, gets_each_line_once_with_its_priority_and_no_forged_field) {
    AUTO(fd_release) int journal = listen_as_journal();
    cr_expect_str_eq(log_as_service(LOG_TEXT, true), "");
    cr_expect_str_eq(next_entry(journal), "MESSAGE=quota\\nPRIORITY=0\nPRIORITY=4\nSYSLOG_IDENTIFIER=registryd\n");
    cr_expect_str_eq(next_entry(journal), "MESSAGE=leading\nPRIORITY=6\nSYSLOG_IDENTIFIER=registryd\n");
    cr_expect_str_eq(next_entry(journal), "");
}

Test(journal, is_not_used_for_json_or_when_standard_error_is_redirected) {
    AUTO(fd_release) int journal = listen_as_journal();
    cr_expect(text_ends_with(log_as_service(LOG_JSON, true), "\"msg\":\"leading\"}\n"));
    cr_expect(text_ends_with(log_as_service(LOG_TEXT, false), " registryd: leading\n"));
    cr_expect_str_eq(next_entry(journal), "");
}

Test(journal, lines_go_to_standard_error_while_its_socket_is_missing_or_closed) {
    cr_expect(text_ends_with(log_as_service(LOG_TEXT, true), " registryd: leading\n"), "missing");
    close(listen_as_journal());
    cr_expect(text_ends_with(log_as_service(LOG_TEXT, true), " registryd: leading\n"), "closed");
}
