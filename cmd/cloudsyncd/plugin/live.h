/* What the server has for a plugin's objects. They may be of any kind, so they are read in each pass and not watched.
 * Whoever changes or removes a field takes it out of our entry of managedFields. So a hash of that entry shows drift
 * from an object's metadata alone, whatever the server's defaults and other controllers add. */
#pragma once

#include "kube/client.h"

/* "true" on an object that is never pruned or removed. */
#define KEEP_ANNOTATION "watchbill.dev/keep"

typedef struct Live {
    const char *uid, *version; /* NULL if the object is absent */
    const char *sent;          /* the value of the plugin's mark */
    const char *owned;         /* the hash of the fields that the plugin's manager owns */
    int64_t deleted;
    bool has_finalizers, keep;
    int kubectl_entry;       /* the index of client-side apply's managedFields, if we have none yet; else -1 */
    const char *unavailable; /* of a whole workload: why it is not available */
    const char *defines;     /* of a whole CRD: "Kind.group" */
} Live;

/* What a plugin is called on its objects. Each has its own, so that two can share an object. */
typedef struct Marks {
    const char *manager;    /* the field manager */
    const char *annotation; /* the key of the mark, whose value is the hash of the manifest */
} Marks;

typedef struct Probe {
    const Kind *kind;
    const char *namespace, *name;
    bool whole; /* read more than the metadata */
    Live *live;
} Probe;

typedef VEC(Probe) Probes;

Marks marks_of(const char *plugin);
/* One of the kinds whose availability counts, or NULL. */
const Kind *workload_kind(const char *api_version, const char *kind);

/* Pure. */
Live live_scan(JsonText object, const Kind *kind, const Marks *marks);
/* Fills in each probe's `live`, and changes their order. */
int live_read(Kube *kube, Probes *probes, const Marks *marks, Error *err);
