/* Only a well-formed token may terminate a cluster. */
#include "fuzz.h"
#include "token.h"

static const char *url_base64(const char *text, size_t size) {
    return text_replace(text_replace(text_replace(base64_encode(text, size), "+", "-"), "/", "_"), "=", "");
}

static void check(const char *token) {
    cJSON *claims = NULL;
    bool well_formed = jwt_claims(text_trim(token), &claims, NULL) == 0;
    HOLDS(!well_formed || cJSON_IsObject(claims));
    if (token_may_terminate(arena_printf("JWT %s", token), "cluster_id", "demo", 1700000000, NULL) == 0)
        HOLDS(well_formed && strstr(json_print(claims), "\"demo\""));
}

/* The input is tried as a token, and as the claims of one. */
void fuzz_one(const char *text, size_t size) {
    static const char header[] = "{\"alg\":\"HS256\"}";
    check(text);
    check(arena_printf("%s.%s.c2ln", url_base64(header, strlen(header)), url_base64(text, size)));
}
