/* Judges the pods that the original made, whose hashes tappd cannot compute. Pure.
 * A verdict is a fingerprint: the template's own for a current pod, and one with the differing parts unknown for an
 * outdated pod. It rests on the original's labels, which stamping leaves alone, so a successor that finds half of the
 * pods stamped judges the rest alike. */
#pragma once

#include "plan.h"

typedef struct Verdict {
    int id;
    Fingerprint fingerprint;
    bool outdated;
    bool in_doubt; /* it differs from its template, yet nothing shows that the template changed */
} Verdict;

typedef VEC(Verdict) Verdicts;

/* Whether any pod awaits a verdict. */
bool takeover_needed(const Scene *scene);
/* Whether the original had nothing left to do. `observed`: the status is about the TApp's generation. */
bool takeover_settled(const Scene *scene, bool observed);
/* The parts in which `pod` lacks a value that the template sets. What the pod has beyond them is ignored. */
Parts takeover_compare(const Spec *spec, const Template *template, const cJSON *pod);
/* `differences` has takeover_compare's result by id, or is NULL for a settled TApp. */
Verdicts takeover_judge(const Scene *scene, bool observed, const Parts *differences);
