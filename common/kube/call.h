/* What the blocking calls need of the client. Private to kube/. */
#pragma once

#include "kube/client.h"

/* kube_start for any thread: renders the request here, and starts it on the loop. */
void kube_submit(Kube *kube, const KubeRequest *request, const KubeHandler *handler);
bool kube_is_foreign(const Kube *kube);
