/* Text for people. What objects say is written by others, so all of it passes through printable(). */
#pragma once

#include "base/vec.h"

/* One line of valid UTF-8 with no control characters, which could drive a terminal or forge a row. */
const char *printable(const char *text);
/* As kubectl's AGE column: 45s, 12m, 5h, 3d. It is "-" if `then` is 0. */
const char *age_format(int64_t then, int64_t now);
/* At most `width` characters, of which the last three are dots if some are left out. */
const char *clip(const char *text, size_t width);

typedef VEC(Strings) Table;

#define TABLE_ROW(table, ...) \
    table_add((table), (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))
/* A NULL cell is left out, so that a column can be optional. An empty one shows as "-". */
void table_add(Table *table, const char *const *cells, size_t count);
/* Aligned columns, a line for each row. */
const char *table_render(const Table *table);

/* Each prints one printable line, at once. */
void say(const char *format, ...) PRINTF(1, 2);
void complain(const char *format, ...) PRINTF(1, 2); /* on stderr */
