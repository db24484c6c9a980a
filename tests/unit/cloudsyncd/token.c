/* The local check of a request to terminate. */
#include "token.h"
#include "samples.h"

PLAIN_SUITE(token);

#define ROLES "'https://containership.io/roles'"
#define MAY "metadata: {" ROLES ": [other, terminate], cluster_id: here}"

static const char *part(const char *members) {
    const char *text = json_print(yaml("{%s}", members));
    return text_replace(text_replace(text_replace(base64_encode(text, strlen(text)), "+", "-"), "/", "_"), "=", "");
}

Test(token, only_a_current_one_with_the_role_for_this_cluster_passes) {
    static const struct {
        const char *header, *claims;
        int want;
    } rows[] = {
        {"alg: HS256", MAY, 0},
        {"alg: HS512", "exp: 1001, cluster_id: here, metadata: {" ROLES ": [terminate]}", 0},
        {"alg: none", MAY, -EBADMSG},
        {"alg: RS256", MAY, -EBADMSG},
        {"alg: HS256", MAY ", exp: 1000", -EACCES},
        {"alg: HS256", MAY ", exp: never", -EACCES},
        {"alg: HS256", "metadata: {" ROLES ": [terminate], cluster_id: there}", -EACCES},
        {"alg: HS256", "metadata: {" ROLES ": [terminate]}", -EACCES},
        {"alg: HS256", "metadata: {" ROLES ": {a: terminate}, cluster_id: here}", -EACCES},
        {"alg: HS256", "metadata: {" ROLES ": [], cluster_id: here}", -EACCES},
    };
    ARRAY_EACH(row, rows) {
        const char *header = arena_printf("Bearer %s.%s.c2ln", part(row->header), part(row->claims));
        cr_expect_eq(token_may_terminate(header, "cluster_id", "here", 1000, NULL), row->want, "%s", row->claims);
    }
}

Test(token, a_malformed_header_is_refused) {
    const char *header = part("alg: HS256");
    const struct {
        const char *value;
        int want;
    } rows[] = {
        {NULL, -EACCES},
        {"JWT", -EACCES},
        {"JWT  a.b.c", -EACCES},
        {"JWT a.b", -EBADMSG},
        {"JWT ..", -EBADMSG},
        {arena_printf("JWT %s.W10.c2ln", header), -EBADMSG},
        {arena_printf("JWT %s.%s.%s", header, part(MAY), hex_encode(arena_alloc(TOKEN_SIZE_LIMIT), TOKEN_SIZE_LIMIT)),
         -EBADMSG},
    };
    ARRAY_EACH(row, rows)
        cr_expect_eq(token_may_terminate(row->value, "cluster_id", "here", 0, NULL), row->want, "row %td", row - rows);
}
