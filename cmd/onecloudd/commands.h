/* onecloudd's subcommands. `argv` starts at the subcommand's name, and the result is the exit status. */
#pragma once

#include "base/flags.h"
#include "model/model.h"

int rc_admin_main(int argc, char **argv);
int compose_main(int argc, char **argv);

/* The administrator's environment, as `export NAME='value'` lines. Pure. */
const char *admin_exports(const Model *model);
/* Parses a subcommand's flags. Returns -1 to go on, or the exit status after an error or --help. */
int command_parse(const char *usage, FlagSet set, int argc, char **argv, CommandLine *line);
/* Strings: checks one --connect-to, and adds it. */
FlagParser flag_connect_to;
