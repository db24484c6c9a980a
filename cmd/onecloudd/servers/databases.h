/* Databases and their users, in MySQL and ClickHouse. Nothing is ever dropped, and what is right is not written.
 * A `login` is {database, username, password}. */
#pragma once

#include "plan.h"
#include "servers/site.h"

/* Whether the administrator can connect. -EACCES if the login is refused. */
int mysql_check_login(Site *site, Error *err);
/* `second` is a further database of the user, or NULL. */
int mysql_ensure(Site *site, const cJSON *login, const char *second, PasswordRule rule, Error *err);
/* Follows the replication from the configured server to its source, and that one's. `faults` gets an element for each
 * server that is unreachable or does not replicate. Returns false for a server that has no source. */
bool mysql_check_replication(Site *site, cJSON **faults);

int clickhouse_ensure(Site *site, const cJSON *login, PasswordRule rule, Error *err);

#define WRONG_PASSWORD "exists with another password; put that into the cluster config, or start with --sync-user"
