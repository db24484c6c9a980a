/* Runs the script mysql-server, and talks to the server with MariaDB's client. */
#include "support/onecloud/mysql.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "support/internal/run.h"

const char *loopback_address(void) {
    return arena_printf("127.%d.%d.%d", 1 + (int)random_below(250), (int)random_below(250), 1 + (int)random_below(250));
}

Mysql mysql_start(const char *program) {
    Mysql mysql = {.address = loopback_address()};
    mysql.folder = test_path(mysql.address);
    mysql.process = process_start(SOURCE_DIR "/tests/support/onecloud/mysql-server",
                                  ARGS(program, mysql.folder, mysql.address, MYSQL_PORT), NULL);
    EVENTUALLY_WITHIN(3 * PATIENCE,
                      process_logged(mysql.process, "ready for connections") || !process_running(mysql.process),
                      "the database server did not start");
    cr_assert(process_running(mysql.process), "the database server ended");
    return mysql;
}

static Process *client(const Mysql *mysql, const char *user, const char *password, const char *database,
                       const char *statements) {
    return process_start("mariadb",
                         ARGS("--no-defaults", "--batch", "--skip-column-names", "--host", mysql->address, "--port",
                              MYSQL_PORT, "--user", user, "--database", database, "--execute", statements),
                         ARGS(arena_printf("MYSQL_PWD=%s", password)));
}

const char *mysql_run(const Mysql *mysql, const char *format, ...) {
    return text_trim(process_output(client(mysql, "root", MYSQL_PASSWORD, "mysql", FORMATTED(format))));
}

bool mysql_accepts(const Mysql *mysql, const char *user, const char *password, const char *database) {
    return process_wait(client(mysql, user, password, database, "SHOW TABLES")) == 0;
}

int mysql_count(const Mysql *mysql, const char *verb) {
    if (!verb)
        return mysql_count(mysql, "CREATE") + mysql_count(mysql, "ALTER") + mysql_count(mysql, "GRANT") +
               mysql_count(mysql, "DROP");
    ARENA_SCOPE(scratch);
    char *log;
    Error err;
    if (file_read(arena_printf("%s/statements.log", mysql->folder), 64 << 20, &log, NULL, &err) < 0)
        test_fail("%s", err.text);
    const char *mark = arena_printf("Query\t%s", verb);
    int count = 0;
    for (const char *at = log; (at = strstr(at, mark)); at++)
        count++;
    return count;
}
