/* Inputs that the tests of tappd's decisions share. */
#pragma once

#include "base/text.h"
#include "plan.h"
#include "support/fixture.h"
#include "support/objects.h"

enum { NOW = 1000000 };

/* A pod template with one container, and further members of its pod spec. */
#define TEMPLATE(container, more) \
    "{metadata: {labels: {app: web}}, spec: {containers: [{name: app, " container "}], " more "}}"
#define WEB "template: " TEMPLATE("image: a", "")
#define JOB "template: " TEMPLATE("image: a", "restartPolicy: Never")

/* `members` are those of a YAML mapping. */
Spec *sample_spec(const char *members);

/* One word for each instance: "-" for no pod, or letters that change a ready pod of the present template.
 *   . nothing      u not ready    p Pending       F Failed        S Succeeded     d dying      l on a lost node
 *   i old images   r old resources   m old metadata   x old in another way   w other wiring
 *   g no gate yet  c gate closed  R replacing a container   n newly ready   k refused by its node
 * A word may end in :<saved state>. */
Scene sample_scene(const Spec *spec, const char *words);

JsonText text_of(const cJSON *value);
