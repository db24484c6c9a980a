#include "token.h"
#include "base/text.h"

#define ROLES_CLAIM "https://containership.io/roles"
#define URL_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_="

static cJSON *decode_part(const char *part) {
    size_t size;
    const char *text = base64_decode(part, &size);
    cJSON *value;
    return text && json_parse(text, size, &value, NULL) >= 0 && cJSON_IsObject(value) ? value : NULL;
}

int jwt_claims(const char *token, cJSON **claims, Error *err) {
    *claims = NULL;
    if (strlen(token) > TOKEN_SIZE_LIMIT)
        return error_set(err, -EBADMSG, "the token is longer than %d bytes", TOKEN_SIZE_LIMIT);
    Strings parts = strings_split(token, '.');
    if (parts.count != 3 || token[strspn(token, URL_ALPHABET ".")])
        return error_set(err, -EBADMSG, "the token is no JWT: that has three parts in base64url, joined by dots");
    const char *algorithm = json_string(decode_part(parts.items[0]), "alg");
    if (!text_equal(algorithm, "HS256") && !text_equal(algorithm, "HS384") && !text_equal(algorithm, "HS512"))
        return error_set(err, -EBADMSG, "the token's header names no HMAC algorithm");
    *claims = decode_part(parts.items[1]);
    return *claims ? 0 : error_set(err, -EBADMSG, "the token's claims are no JSON object");
}

int token_may_terminate(const char *authorization, const char *claim, const char *cluster, int64_t now, Error *err) {
    Strings words = strings_split(authorization, ' ');
    if (words.count != 2 || text_empty(words.items[0]) || text_empty(words.items[1]))
        return error_set(err, -EACCES, "the Authorization header must be two words, such as JWT and a token");
    cJSON *claims;
    int r = jwt_claims(words.items[1], &claims, err);
    if (r < 0)
        return r;
    const cJSON *metadata = json_member(claims, "metadata"), *expiry = json_member(claims, "exp");
    const cJSON *roles = json_member(metadata, ROLES_CLAIM);
    if (!cJSON_IsArray(roles) || !json_find(roles, "", "terminate"))
        return error_set(err, -EACCES, "the token lacks the role terminate");
    if (expiry && !(cJSON_GetNumberValue(expiry) > (double)now))
        return error_set(err, -EACCES, "the token has expired");
    const char *issued_for = json_member_string(json_member(metadata, claim) ? metadata : claims, claim);
    if (text_empty(issued_for) || !text_equal(issued_for, cluster))
        return error_set(err, -EACCES, "the token's claim %s does not name this cluster", claim);
    return 0;
}
