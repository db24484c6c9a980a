/* What the API server's audit log says of the pods in watchbill-system. It does not rest on their own word. */
#pragma once

#include "base/json.h"

/* The writes since `since_usec`, of the wall clock, in the order of their arrival. Dry runs are left out. */
JsonNodes audit_writes(uint64_t since_usec);

/* Fails unless each write to a TApp, a pod or a revision arrived while its sender, and no other pod, held a Lease of
 * tappd for that namespace. Returns the senders. */
Strings audit_expect_granted(const JsonNodes *writes);

/* How many pods were created. */
int audit_created_pods(const JsonNodes *writes);
