/* Cuts a reply into objects as its bytes arrive, so that no more than one object is held at a time. */
#pragma once

#include "base/error.h"
#include "base/scan.h"

enum { SPLIT_OBJECT_LIMIT = 32 << 20 };

/* The text is valid during the call. A negative result ends the split. */
typedef int SplitFn(void *context, JsonText piece, Error *err);

/* A watch: one event a line. `rest` keeps the unfinished line between calls. */
int split_lines(Buf *rest, const char *bytes, size_t size, SplitFn *line, void *context, Error *err);

/* One page of a list. {0} is the start. */
typedef struct ListSplitter {
    enum { LIST_START, LIST_MEMBERS, LIST_ITEMS, LIST_END } place;
    Buf rest;
    Buf metadata; /* the list's own, which may come before or after the items */
    bool has_items;
} ListSplitter;

int split_list(ListSplitter *splitter, const char *bytes, size_t size, SplitFn *item, void *context, Error *err);
/* Fails unless what came was a whole list. */
int split_list_end(const ListSplitter *splitter, Error *err);
void split_list_release(ListSplitter *splitter);
