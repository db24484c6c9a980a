/* Hashes and random values. Results are in the current arena. */
#pragma once

#include "base/macros.h"

/* 64-bit FNV-1a. Stored values and the assignment of shards rest on it, so it never changes. */
uint64_t hash_bytes(const void *bytes, size_t size);
uint64_t hash_text(const char *text);
char *sha256_hex(const void *bytes, size_t size);

/* Fit for secrets. They abort if the system has no randomness. */
uint64_t random_below(uint64_t limit); /* 0 when `limit` is 0 */
char *random_text(size_t length, const char *alphabet);
