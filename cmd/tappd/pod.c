/* This runs for every pod event, so each object is walked once and its members are picked up on the way. */
#include "pod.h"

#include "base/clock.h"
#include "base/hash.h"
#include "images.h"
#include "keys.h"

/* What one part of a pod says that is needed to read another. */
typedef struct Notes {
    const char *name, *id, *replaced;
    int64_t generation, gate_changed;
    bool once_updated, resized, scheduled;
} Notes;

int id_parse(const char *text) {
    int64_t id;
    bool plain = text && ((*text >= '1' && *text <= '9') || text_equal(text, "0"));
    return plain && text_to_int(text, &id) && id < REPLICA_LIMIT ? (int)id : -1;
}

const char *name_stem(const char *name, const char **suffix) {
    const char *dash = name ? strrchr(name, '-') : NULL;
    *suffix = dash ? dash + 1 : NULL;
    return dash ? arena_copy(name, (size_t)(dash - name)) : NULL;
}

uint32_t name_digest(const char *name) {
    return text_empty(name) ? 0 : (uint32_t)hash_text(name);
}

Restart restart_parse(const char *policy) {
    if (text_equal(policy, "Never"))
        return RESTART_NEVER;
    return text_equal(policy, "OnFailure") ? RESTART_ON_FAILURE : RESTART_ALWAYS;
}

bool pod_mounts(const Pod *pod, const char *claim_template) {
    uint32_t digest = name_digest(claim_template);
    for (uint32_t i = 0; i < pod->claim_count; i++)
        if (pod->claims[i] == digest)
            return true;
    return false;
}

static uint64_t decimal(JsonText value) {
    return strtoull(text_or(scan_string(value), "0"), NULL, 10);
}

static void scan_labels(JsonText labels, Pod *pod, Notes *notes) {
    char *kept = arena_take(labels.size + sizeof "{}"), *end = kept;
    *end++ = '{';
    SCAN_EACH(label, labels) {
        if (scan_is(label.key, ID_LABEL)) {
            notes->id = scan_string(label.value);
        } else if (scan_is(label.key, TEMPLATE_HASH_LABEL)) {
            pod->template_hash = decimal(label.value);
        } else if (scan_is(label.key, SPEC_HASH_LABEL)) {
            pod->spec_hash = decimal(label.value);
        } else if (label.key.start) {
            if (end > kept + 1)
                *end++ = ',';
            end = mempcpy(end, label.key.start, (size_t)(label.value.start + label.value.size - label.key.start));
        }
    }
    memcpy(end, "}", sizeof "}");
    pod->labels = kept;
}

static void scan_annotations(JsonText annotations, Pod *pod, Notes *notes) {
    SCAN_EACH(annotation, annotations) {
        if (scan_is(annotation.key, FINGERPRINT_ANNOTATION))
            pod->stamped = fingerprint_parse(scan_string(annotation.value), &pod->fingerprint);
        else if (scan_is(annotation.key, REPLACED_ANNOTATION))
            notes->replaced = scan_string(annotation.value);
        else if (scan_is(annotation.key, ONCE_UPDATED_ANNOTATION))
            notes->once_updated = true;
        else if (scan_is(annotation.key, RESIZED_ANNOTATION))
            notes->resized = true;
        else if (scan_is(annotation.key, ATTEMPT_ANNOTATION))
            pod->attempt = (uint8_t)MIN(decimal(annotation.value), UINT8_MAX);
    }
}

static void scan_metadata(JsonText metadata, Pod *pod, Notes *notes) {
    SCAN_EACH(member, metadata) {
        if (scan_is(member.key, "name"))
            notes->name = scan_string(member.value);
        else if (scan_is(member.key, "labels"))
            scan_labels(member.value, pod, notes);
        else if (scan_is(member.key, "annotations"))
            scan_annotations(member.value, pod, notes);
        else if (scan_is(member.key, "generation"))
            notes->generation = scan_int(member.value, 0);
        else if (scan_is(member.key, "creationTimestamp"))
            pod->created = time_parse(scan_string(member.value));
        else if (scan_is(member.key, "deletionTimestamp"))
            pod->dying = scan_present(member.value);
        else if (scan_is(member.key, "deletionGracePeriodSeconds"))
            pod->forced = scan_int(member.value, 1) == 0;
    }
}

static void scan_volumes(JsonText volumes, Pod *pod) {
    VEC(uint32_t) claims = {0};
    SCAN_EACH(volume, volumes)
        if (scan_present(scan_member(volume.value, "persistentVolumeClaim")))
            VEC_PUSH(&claims, name_digest(scan_string(scan_member(volume.value, "name"))));
    pod->claims = claims.items;
    pod->claim_count = (uint32_t)claims.count;
}

static void scan_spec(JsonText spec, Pod *pod, Notes *notes) {
    SCAN_EACH(member, spec) {
        if (scan_is(member.key, "volumes")) {
            scan_volumes(member.value, pod);
        } else if (scan_is(member.key, "subdomain")) {
            pod->subdomain = name_digest(scan_string(member.value));
        } else if (scan_is(member.key, "restartPolicy")) {
            pod->restart = restart_parse(scan_string(member.value));
        } else if (scan_is(member.key, "nodeName")) {
            const char *node = text_or(scan_string(member.value), NULL);
            notes->scheduled = node != NULL;
            pod->node = pod->dying ? node : NULL;
        }
    }
}

static Signal signal_of(JsonText condition) {
    return scan_is(scan_member(condition, "status"), "True") ? SIGNAL_TRUE : SIGNAL_FALSE;
}

static int64_t changed_at(JsonText condition) {
    return time_parse(scan_string(scan_member(condition, "lastTransitionTime")));
}

static bool is_infeasible(JsonText condition, int64_t generation) {
    return scan_is(scan_member(condition, "reason"), "Infeasible") &&
           scan_int(scan_member(condition, "observedGeneration"), generation) >= generation;
}

static void scan_conditions(JsonText conditions, Pod *pod, Notes *notes) {
    SCAN_EACH(condition, conditions) {
        JsonText type = scan_member(condition.value, "type");
        if (scan_is(type, "Ready")) {
            pod->ready = signal_of(condition.value);
            pod->ready_since = pod->ready == SIGNAL_TRUE ? changed_at(condition.value) : 0;
        } else if (scan_is(type, GATE_CONDITION)) {
            pod->gate = signal_of(condition.value);
            notes->gate_changed = pod->gate == SIGNAL_FALSE ? changed_at(condition.value) : 0;
        } else if (notes->resized && (scan_is(type, "PodResizePending") || scan_is(type, "PodResizeInProgress")) &&
                   signal_of(condition.value) == SIGNAL_TRUE) {
            Resize resize = is_infeasible(condition.value, notes->generation) ? RESIZE_INFEASIBLE : RESIZE_UNDER_WAY;
            pod->resize = MAX(pod->resize, resize);
        }
    }
}

static Phase phase_parse(JsonText text) {
    static const char *const names[] = {[PHASE_PENDING] = "Pending",
                                        [PHASE_RUNNING] = "Running",
                                        [PHASE_SUCCEEDED] = "Succeeded",
                                        [PHASE_FAILED] = "Failed"};
    ARRAY_EACH(name, names)
        if (scan_is(text, *name))
            return (Phase)(name - names);
    return PHASE_UNKNOWN;
}

static void scan_status(JsonText status, Pod *pod, Notes *notes) {
    bool has_containers = false;
    SCAN_EACH(member, status) {
        if (scan_is(member.key, "phase")) {
            pod->phase = phase_parse(member.value);
        } else if (scan_is(member.key, "conditions")) {
            scan_conditions(member.value, pod, notes);
        } else if (scan_is(member.key, "containerStatuses") || scan_is(member.key, "initContainerStatuses")) {
            ScanCursor first = scan_enter(member.value);
            has_containers |= scan_next(&first);
        } else if (notes->resized && scan_is(member.key, "observedGeneration") &&
                   scan_int(member.value, 0) < notes->generation) {
            pod->resize = MAX(pod->resize, RESIZE_UNDER_WAY); /* the kubelet has not seen it yet */
        }
    }
    pod->refused = notes->scheduled && !has_containers && pod_completed(pod);
}

const char *pod_scan(JsonText object, Pod *pod) {
    JsonText metadata = {0}, spec = {0}, status = {0};
    SCAN_EACH(member, object) {
        if (scan_is(member.key, "metadata"))
            metadata = member.value;
        else if (scan_is(member.key, "spec"))
            spec = member.value;
        else if (scan_is(member.key, "status"))
            status = member.value;
    }
    Notes notes = {0};
    scan_metadata(metadata, pod, &notes);
    const char *suffix, *tapp = name_stem(notes.name, &suffix);
    int id = id_parse(notes.id);
    if (!tapp || id < 0 || !text_equal(suffix, notes.id))
        return NULL;
    pod->id = (uint16_t)id;
    scan_spec(spec, pod, &notes);
    scan_status(status, pod, &notes);
    if (notes.replaced)
        pod->replacing = images_pending(notes.replaced, spec, status);
    else if (notes.once_updated && pod->gate == SIGNAL_FALSE)
        pod->replacing = images_pending_without_note(notes.gate_changed, spec, status);
    return tapp;
}
