/* Logging: one line for each call, on stderr or in the journal. Any thread may call it, with or without an arena.
 * Control characters are escaped, so users' text cannot forge a line. */
#pragma once

#include "base/macros.h"

typedef enum LogLevel { LEVEL_ERROR, LEVEL_WARN, LEVEL_INFO, LEVEL_DEBUG, LEVEL_TRACE } LogLevel;
typedef enum LogFormat { LOG_TEXT, LOG_JSON } LogFormat;

/* Call before any thread starts. Verbosity 1 adds debug lines, and 4 a line for each request.
 * Text goes to the journal, with its priority, when JOURNAL_STREAM names our stderr. */
void log_setup(const char *program, LogFormat format, int verbosity);
bool log_enabled(LogLevel level);
void log_write(LogLevel level, const char *format, ...) PRINTF(2, 3);

#define log_at(level, ...) (log_enabled(level) ? log_write(level, __VA_ARGS__) : (void)0)
#define log_error(...) log_write(LEVEL_ERROR, __VA_ARGS__)
#define log_warn(...) log_write(LEVEL_WARN, __VA_ARGS__)
#define log_info(...) log_write(LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_at(LEVEL_DEBUG, __VA_ARGS__)
#define log_trace(...) log_at(LEVEL_TRACE, __VA_ARGS__)
