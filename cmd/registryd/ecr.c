/* The ECR client. libcurl signs the request. */
#include "ecr.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define LETTERS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

enum { REPLY_LIMIT = 64 << 10, REGION_LIMIT = 32, WORD_LIMIT = 128, SESSION_TOKEN_LIMIT = 16 << 10 };
enum { LIFETIME_LIMIT = 366 * 24 * 3600 };

static bool made_of(const char *text, const char *alphabet, size_t limit) {
    return !text_empty(text) && strlen(text) <= limit && text[strspn(text, alphabet)] == '\0';
}

int ecr_endpoint_from_environment(const char **endpoint, Error *err) {
    static const char *const variables[] = {"AWS_ENDPOINT_URL_ECR", "AWS_ENDPOINT_URL"};
    *endpoint = NULL;
    ARRAY_EACH(variable, variables) {
        const char *url = getenv(*variable);
        if (text_empty(url))
            continue;
        if (text_empty(text_after(url, "https://")) && text_empty(text_after(url, "http://")))
            return error_set(err, -EINVAL, "%s is not a URL; start it with https:// or http://", *variable);
        *endpoint = url;
        break;
    }
    return 0;
}

int aws_key_check(const AwsKey *key, Error *err) {
    if (!made_of(key->region, LOWER DIGITS "-", REGION_LIMIT) || !strchr(LOWER, key->region[0]) ||
        text_ends_with(key->region, "-"))
        return error_set(err, -EINVAL, "the key region does not name an AWS region; write one such as us-east-1");
    if (!made_of(key->id, LETTERS DIGITS "_-", WORD_LIMIT))
        return error_set(err, -EINVAL, "the key aws_access_key_id is not an access key's id; copy it again");
    if (!text_empty(key->session_token) && !made_of(key->session_token, LETTERS DIGITS "+/=._-", SESSION_TOKEN_LIMIT))
        return error_set(err, -EINVAL, "the key aws_session_token is not a session token; copy it again");
    return 0;
}

const char *aws_key_fingerprint(const AwsKey *key) {
    const char *parts = arena_printf("%s %s %s %s", key->region, key->id, text_or(key->session_token, ""), key->secret);
    return sha256_hex(parts, strlen(parts));
}

HttpRequest ecr_request(const AwsKey *key, const char *endpoint) {
    const char *domain = text_after(key->region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    HttpRequest request = {
        .method = "POST",
        .url = endpoint ? endpoint : arena_printf("https://api.ecr.%s.%s/", key->region, domain),
        .body = "{}",
        .user = key->id,
        .password = key->secret,
        .aws_sigv4 = arena_printf("aws:amz:%s:ecr", key->region),
        .reply_limit = REPLY_LIMIT,
    };
    VEC_PUSH(&request.headers, "Content-Type: application/x-amz-json-1.1");
    VEC_PUSH(&request.headers, "X-Amz-Target: AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken");
    if (!text_empty(key->session_token))
        VEC_PUSH(&request.headers, arena_printf("X-Amz-Security-Token: %s", key->session_token));
    return request;
}

static int refusal(int status, const cJSON *body, Error *err) {
    const char *type = text_or(json_string(body, "__type"), "");
    const char *prefix_end = strrchr(type, '#');
    if (prefix_end)
        type = prefix_end + 1;
    const char *cause = made_of(type, LETTERS, WORD_LIMIT) ? arena_printf(" %s", type) : "";
    if (status >= 500 || status == 429 || strstr(cause, "Throttl"))
        return error_set(err, -EIO, "ECR answered %d%s", status, cause);
    return error_set(err, -EACCES,
                     "ECR answered %d%s; check the key, its region and its right to ecr:GetAuthorizationToken", status,
                     cause);
}

int ecr_read_reply(const HttpReply *reply, int64_t now, EcrToken *out, Error *err) {
    const cJSON *body = json_from((JsonText){reply->body, reply->size});
    if (reply->status != 200)
        return refusal(reply->status, body, err);

    const cJSON *first = json_first(json_get(body, "authorizationData"));
    const char *auth = text_trim(json_string(first, "authorizationToken"));
    if (text_empty(auth) || !base64_decode(auth, NULL))
        return error_set(err, -EBADMSG, "ECR's reply holds no token");
    double expires = cJSON_GetNumberValue(json_get(first, "expiresAt")); /* NaN when absent */
    if (!(expires >= (double)(now + 1) && expires <= (double)(now + LIFETIME_LIMIT)))
        return error_set(err, -EBADMSG, "ECR's token has no expiry time in the coming year; check this host's clock");
    *out = (EcrToken){.auth = auth, .endpoint = json_string(first, "proxyEndpoint"), .expires = (int64_t)expires};
    return 0;
}

int ecr_mint(Http *http, const AwsKey *key, const char *endpoint, EcrToken *out, Error *err) {
    HttpRequest request = ecr_request(key, endpoint);
    HttpReply reply;
    int r = http_call(http, &request, &reply, err);
    if (r == -ECANCELED)
        return r;
    if (r == -EPROTO)
        return error_set(err, r, "no TLS connection to ECR; check the endpoint and the system's CA certificates");
    if (r < 0)
        return error_set(err, r, "no answer from ECR in %s: %m", key->region);
    return ecr_read_reply(&reply, clock_wall(), out, err);
}
