/* watchbilld's command line, and what follows from it for each child. Memory is the current arena's. */
#pragma once

#include "roster.h"
#include "runtime/options.h"

enum { EXIT_USAGE = 2 };

typedef struct Settings {
    CommonOptions common;
    Strings controllers;
    const char *config;
    uint64_t hang_timeout, stop_timeout, restart_delay, max_restart_delay;
    CommandLine line;
    Roster roster;
} Settings;

int settings_parse(int argc, char **argv, Settings *out, Error *err);
/* Answers --help or --version, and returns whether one was given. */
bool settings_print_information(const Settings *settings);
/* Adds the common flags that were given to each daemon's arguments. */
void settings_pass_on(Settings *settings);
/* Fills the roster: finds the daemons, reads --config, and has each chosen daemon check its flags. */
int settings_complete(Settings *settings, Error *err);
