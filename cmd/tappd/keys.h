/* The labels, annotations and condition that tappd puts on pods and claims. */
#pragma once

#include "base/text.h"

/* The original's. */
#define ID_LABEL "tapp_instance_key"
#define TEMPLATE_HASH_LABEL "tapp_template_hash_key"
#define SPEC_HASH_LABEL "tapp_uniq_hash_key"
#define GATE_CONDITION "tkestack.io/InPlaceUpdate"
#define ONCE_UPDATED_ANNOTATION "tkestack.io/inplace-update-state"
#define PORT_MAPPING_ANNOTATION "tkestack.io/portmapping"

/* Ours. */
#define FINGERPRINT_ANNOTATION "watchbill.dev/fingerprint"
#define KEYS_ANNOTATION "watchbill.dev/template-keys"
#define REPLACED_ANNOTATION "watchbill.dev/replaced-containers"
#define RESIZED_ANNOTATION "watchbill.dev/resized"
#define ATTEMPT_ANNOTATION "watchbill.dev/attempt"
#define MADE_FOR_ANNOTATION "watchbill.dev/tapp"

/* Labels that differ between a TApp's pods, and so are no part of a template or a selector. */
static inline bool is_instance_label(const char *key) {
    return text_equal(key, ID_LABEL) || text_equal(key, TEMPLATE_HASH_LABEL) || text_equal(key, SPEC_HASH_LABEL);
}
