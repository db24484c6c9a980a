/* Each plugin's manifests and Jobs, kept as text once they are fetched. So the source is asked once for each version,
 * and drift is repaired while it is down. Any thread may call these. */
#pragma once

#include "source/source.h"

/* `uid` is the Plugin's. The tree is in the current arena, and yours to edit. Fails as Source.content does. */
int content_get(const Source *source, Http *http, const char *uid, const ContentRequest *request, cJSON **out,
                Error *err);
/* Makes the next call ask the source. NULL forgets every plugin. */
void content_forget(const char *id);
