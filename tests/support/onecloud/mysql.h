/* A real, empty database server for one test. All use one port, each on a loopback address of its own. */
#pragma once

#include "support/process.h"

#define MYSQL_PORT "13306"
#define MYSQL_PASSWORD "root-password" /* of root */

typedef struct Mysql {
    const char *address, *folder;
    Process *process;
} Mysql;

/* `program` is "mariadb", or the path of MySQL's mysqld. Returns once it answers. */
Mysql mysql_start(const char *program);
/* Runs statements as root, and returns the rows as lines of values between tabs, with no last line end. */
const char *mysql_run(const Mysql *mysql, const char *format, ...) PRINTF(2, 3);
bool mysql_accepts(const Mysql *mysql, const char *user, const char *password, const char *database);
/* How many statements that start with `verb` it was sent. NULL counts all that change users, rights or databases. */
int mysql_count(const Mysql *mysql, const char *verb);

/* An address of 127.0.0.0/8 that no other test is likely to use. */
const char *loopback_address(void);
