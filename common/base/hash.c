/* Hashes, and random values from the kernel. */
#include "base/hash.h"

#include "base/arena.h"
#include "base/text.h"
#include <openssl/sha.h>
#include <sys/random.h>

uint64_t hash_bytes(const void *bytes, size_t size) {
    const unsigned char *in = bytes;
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ in[i]) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t hash_text(const char *text) {
    return hash_bytes(text, text ? strlen(text) : 0);
}

char *sha256_hex(const void *bytes, size_t size) {
    unsigned char digest[SHA256_DIGEST_LENGTH];
    if (!SHA256(bytes, size, digest))
        abort();
    return hex_encode(digest, sizeof digest);
}

uint64_t random_below(uint64_t limit) {
    if (limit == 0)
        return 0;
    uint64_t biased_below = -limit % limit, value;
    do {
        if (getentropy(&value, sizeof value) < 0)
            abort();
    } while (value < biased_below);
    return value % limit;
}

char *random_text(size_t length, const char *alphabet) {
    char *text = arena_alloc(length + 1);
    size_t choices = strlen(alphabet);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[random_below(choices)];
    return text;
}
