/* Tells when a change of images has reached a pod's containers.
 * A runtime may report an image under any of its names, so names alone cannot tell. The patch that changes the images
 * therefore notes, in an annotation, which containers were running before it. */
#pragma once

#include "base/json.h"

/* With the registry, the library path and the tag that a short name implies. A digest replaces the tag. */
const char *image_normalize(const char *image);

/* The annotation's value for a patch of `pod`. Containers that an earlier patch has yet to replace keep their note. */
char *images_note_containers(const cJSON *pod);
/* Whether a container that `note` lists still has to be replaced. */
bool images_pending(const char *note, JsonText pod_spec, JsonText pod_status);
/* The same for an update that the original began, and for which it closed the gate at `began`. */
bool images_pending_without_note(int64_t began, JsonText pod_spec, JsonText pod_status);
