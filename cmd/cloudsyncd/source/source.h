/* Where the wanted state comes from: the cloud, or a folder. Calls block, and write nothing.
 * An error names the URL, or the file and line, and quotes no credential. */
#pragma once

#include "containership/cloud.h"
#include "source/item.h"

typedef struct ContentRequest {
    const char *id, *version, *previous_version;
    const char *content; /* the Plugin's CONTENT_ANNOTATION */
} ContentRequest;

typedef struct Source {
    /* A finished listing. It fails if the source as a whole cannot be believed. */
    int (*list)(const struct Source *source, Http *http, const SyncKind *kind, Listing *out, Error *err);
    /* A plugin's {manifests, jobs}. -ENOENT if the source has no such plugin, and -EAGAIN if it has moved on to another
     * version, whose manifests must not be applied without that version's Jobs. */
    int (*content)(const struct Source *source, Http *http, const ContentRequest *request, cJSON **out, Error *err);
    const Cloud *cloud;
    const char *folder;
} Source;

/* The arguments must last as long as the source. */
Source source_cloud(const Cloud *cloud);
Source source_folder(const char *path);
