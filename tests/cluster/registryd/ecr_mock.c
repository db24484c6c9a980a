/* The ECR mock, with a verifier that shares no code with libcurl's signer. */
#include "ecr_mock.h"
#include "base/hash.h"
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdio.h>

static const void *hmac(const void *key, size_t key_size, const char *text) {
    return HMAC(EVP_sha256(), key, (int)key_size, (const unsigned char *)text, strlen(text),
                arena_alloc(SHA256_DIGEST_LENGTH), NULL);
}

static const char *header(const Exchange *request, const char *name) {
    return text_or(exchange_header(request, name), "");
}

const char *ecr_signature(const Exchange *request, const char *secret, const char *region, const char *signed_headers) {
    const char *headers = "";
    Strings names = strings_split(signed_headers, ';');
    VEC_EACH(name, &names)
        headers = arena_printf("%s%s:%s\n", headers, *name, header(request, *name));
    const char *canonical = arena_printf("%s\n%s\n%s\n%s\n%s\n%s", request->method, request->path, request->query,
                                         headers, signed_headers, sha256_hex(request->body, request->body_size));
    const char *time = header(request, "x-amz-date");
    const char *scope = arena_printf("%.8s/%s/ecr/aws4_request", time, region);

    const void *key = arena_printf("AWS4%s", secret);
    size_t key_size = strlen(key);
    Strings parts = strings_split(scope, '/');
    VEC_PUSH(&parts,
             arena_printf("AWS4-HMAC-SHA256\n%s\n%s\n%s", time, scope, sha256_hex(canonical, strlen(canonical))));
    VEC_EACH(part, &parts) {
        key = hmac(key, key_size, *part);
        key_size = SHA256_DIGEST_LENGTH;
    }
    return hex_encode(key, key_size);
}

static bool is_signed(const Exchange *request) {
    char region[64], signed_headers[256], signature[65];
    return sscanf(header(request, "authorization"),
                  "AWS4-HMAC-SHA256 Credential=" ECR_KEY_ID
                  "/%*[0-9]/%63[^/]/ecr/aws4_request, SignedHeaders=%255[^,], "
                  "Signature=%64s",
                  region, signed_headers, signature) == 3 &&
           strstr(signed_headers, "host;") && strstr(signed_headers, "x-amz-target") &&
           text_equal(signature, ecr_signature(request, ECR_SECRET, region, signed_headers));
}

const char *ecr_mock_token(int nth) {
    const char *pair = arena_printf("AWS:minted-password-%d", nth);
    return base64_encode(pair, strlen(pair));
}

static MockReply answer(const Exchange *request, void *context) {
    Ecr *ecr = context;
    if (ecr->down)
        return (MockReply){500, "{\"__type\":\"ServerException\"}"};
    if (!is_signed(request)) /* AWS quotes the request too */
        return (MockReply){
            400, json_print(json_make("{'__type': 'InvalidSignatureException', 'message': %s}", request->headers))};
    if (!exchange_matches(request, "POST", "/") || !text_equal(request->body, "{}") ||
        !text_equal(header(request, "content-type"), "application/x-amz-json-1.1") ||
        !text_equal(header(request, "x-amz-target"), "AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken"))
        return (MockReply){400, "{\"__type\":\"UnknownOperationException\"}"};
    ecr->minted++;
    return (MockReply){200, arena_printf("{\"authorizationData\":[{\"authorizationToken\":\"%s\",\"expiresAt\":%.12E,"
                                         "\"proxyEndpoint\":\"" ECR_REGISTRY "\"}]}",
                                         ecr_mock_token(ecr->minted), (double)(clock_wall() + ecr->lifetime) + 0.5)};
}

Ecr *ecr_mock_start(void) {
    Ecr *ecr = arena_alloc(sizeof *ecr);
    ecr->lifetime = 12 * 3600;
    ecr->mock = mock_start(answer, ecr);
    return ecr;
}

int ecr_mock_minted(Ecr *ecr) {
    LOCK(mock_mutex(ecr->mock));
    return ecr->minted;
}

void ecr_mock_set(Ecr *ecr, int64_t lifetime, bool down) {
    LOCK(mock_mutex(ecr->mock));
    ecr->lifetime = lifetime;
    ecr->down = down;
}
