/* ECR tokens, against the mock. */
#include "scene.h"

REGISTRYD_SUITE(tokens);

#define AWS_KEY(secret) "aws_access_key_id: " ECR_KEY_ID ", aws_secret_access_key: " secret ", region: eu-west-1"
#define ECR_INLINE(keys) "provider: amazon_ec2_registry, credentials: {" keys "}"
#define EXPIRY_METRIC "watchbill_registry_token_expiry_timestamp_seconds{registry=\"pull\"}"

static void await_token(const char *key, const char *token) {
    const char *wanted = arena_printf("{\"auths\":{\"" ECR_REGISTRY "\":{\"auth\":\"%s\",\"email\":\"none\"}}}", token);
    EVENTUALLY(text_equal(config_of(key), wanted), "Secret %s holds \"%s\"", key, config_of(key));
}

static int stored_tokens(void) {
    return api_count("Secret", HOME, "containership.io/managed=true,!controller");
}

Test(tokens, the_mock_computes_the_signature_of_amazons_own_signer) {
    Exchange request = {.method = "POST",
                        .path = "/",
                        .query = "",
                        .body = "{}",
                        .body_size = 2,
                        .headers = "Content-Type: application/x-amz-json-1.1\n"
                                   "Host: api.ecr.us-east-1.amazonaws.com\n"
                                   "X-Amz-Date: 20240102T030405Z\n"
                                   "X-Amz-Target: AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken\n"};
    cr_expect_str_eq(ecr_signature(&request, "test-secret", "us-east-1", "content-type;host;x-amz-date;x-amz-target"),
                     "cc83cc810b2735125ac2487edadd09d95073c345a17703385f1e85d501c5ec50");
}

Test(tokens, a_token_is_minted_once_kept_out_of_the_registry_and_removed_with_it) {
    api_create("{apiVersion: v1, kind: Secret, metadata: {name: aws, namespace: " HOME "},"
               " stringData: {" AWS_KEY(ECR_SECRET) ", aws_session_token: session/token=}}");
    apply_registry("pull", "provider: amazon_ec2_registry, credentialsSecretRef: {name: aws}");
    Process *daemon = start_registryd();
    await_ready("pull", "True/Synced");
    await_token("team-a/pull", ecr_mock_token(1));
    const Exchange *request = mock_requests(ecr->mock, NULL, NULL).items;
    cr_expect(strstr(exchange_header(request, "Authorization"), "/eu-west-1/ecr/"));
    cr_expect_str_eq(exchange_header(request, "X-Amz-Security-Token"), "session/token=");
    cr_expect_null(strstr(api_field("Registry", HOME "/pull", ""), ecr_mock_token(1)));
    cr_assert_eq(process_stop(daemon), 0);

    daemon = start_registryd();
    int64_t expires = time_parse(api_field("Registry", HOME "/pull", "status.tokenExpires"));
    cr_expect_gt(expires, clock_wall() + 11 * 3600);
    EVENTUALLY((int64_t)daemon_metric(daemon, EXPIRY_METRIC) == expires, "the metric does not show the expiry");
    wait_until_idle(daemon);
    cr_expect_eq(ecr_mock_minted(ecr), 1);

    api_patch("Namespace", HOME, "{metadata: {annotations: {watchbill.dev/terminating: now}}}");
    EVENTUALLY(daemon_metric(daemon, EXPIRY_METRIC) == 0, "a standby publishes the metric");
    api_patch("Namespace", HOME, "{metadata: {annotations: null}}");
    EVENTUALLY(daemon_metric(daemon, EXPIRY_METRIC) > 0, "the metric did not return");

    cr_expect_eq(stored_tokens(), 1);
    api_delete("Registry", HOME "/pull");
    EVENTUALLY(stored_tokens() == 0 && daemon_metric(daemon, EXPIRY_METRIC) == 0, "the token or its metric is left");
}

Test(tokens, a_token_is_renewed_in_place) {
    ecr_mock_set(ecr, 4, false);
    apply_registry("pull", ECR_INLINE(AWS_KEY(ECR_SECRET)));
    start_registryd();
    EVENTUALLY(api_get("Secret", "team-a/pull"), "no copy");
    const char *uid = api_field("Secret", "team-a/pull", "metadata.uid");
    int last;
    {
        LOCK(mock_mutex(ecr->mock));
        ecr->lifetime = 12 * 3600;
        last = ecr->minted + 1;
    }
    await_token("team-a/pull", ecr_mock_token(last));
    await_ready("pull", "True/Synced");
    cr_expect(api_is("Secret", "team-a/pull", "metadata.uid", uid));
    cr_expect_eq(proxy_count(proxy, "DELETE", NULL), 0);
}

static void apply_as_the_original(int64_t seconds_left) {
    const char *time =
        text_replace(text_replace(time_format(clock_wall() + seconds_left), "T", " "), "Z", " +0000 UTC");
    apply_registry("pull",
                   arena_printf(ECR_INLINE(AWS_KEY(ECR_SECRET)) ", authToken: {token: b2xk, type: dockerconfigjson,"
                                                                " endpoint: '" ECR_REGISTRY "', expires: '%s'}",
                                time));
}

Test(tokens, while_ecr_is_down_the_old_token_stays_and_the_failure_shows) {
    ecr_mock_set(ecr, 12 * 3600, true);
    apply_as_the_original(1800);
    start_registryd();
    await_ready("pull", "True/RenewalFailed");
    cr_expect(strstr(ready_message("pull"), "500 ServerException"), "%s", ready_message("pull"));
    cr_expect_str_eq(api_condition("Registry", HOME "/pull", "TokenRenewed"), "False/RenewalFailed");
    EVENTUALLY(api_event("Registry", HOME "/pull", "RenewalFailed"), "no Event");
    await_token("team-a/pull", "b2xk");

    /* With no back-off, this many tries would take a few milliseconds. Load only makes them slower. */
    EVENTUALLY(mock_count(ecr->mock, NULL, NULL) >= 10, "it gave up");
    Exchanges tries = mock_requests(ecr->mock, NULL, NULL);
    cr_expect_gt(tries.items[9].time - tries.items[0].time, 500 * MSEC);

    ecr_mock_set(ecr, 12 * 3600, false);
    await_token("team-a/pull", ecr_mock_token(1));
    await_ready("pull", "True/Synced");
    cr_expect_str_eq(api_condition("Registry", HOME "/pull", "TokenRenewed"), "True/TokenFresh");
}

Test(tokens, a_token_that_expires_turns_the_registry_not_ready) {
    ecr_mock_set(ecr, 12 * 3600, true);
    apply_as_the_original(3);
    start_registryd();
    await_ready("pull", "False/TokenExpired");
    await_token("team-a/pull", "b2xk");
}

Test(tokens, a_bad_region_or_key_is_reported_until_it_is_corrected) {
    apply_registry("pull", ECR_INLINE("aws_access_key_id: A, aws_secret_access_key: s, region: 'us east'"));
    Process *daemon = start_registryd("-v=9");
    await_ready("pull", "False/InvalidCredentials");
    cr_expect_eq(mock_count(ecr->mock, NULL, NULL), 0);

    apply_registry("pull", ECR_INLINE(AWS_KEY("hunter2") ", aws_session_token: hunter2"));
    await_ready("pull", "False/RenewalFailed");
    cr_expect(strstr(ready_message("pull"), "InvalidSignatureException"), "%s", ready_message("pull"));
    cr_expect_null(strstr(api_field("Registry", HOME "/pull", "status"), "hunter2"));
    cr_expect_eq(process_logged(daemon, "hunter2"), 0);

    apply_registry("pull", ECR_INLINE(AWS_KEY(ECR_SECRET)));
    await_ready("pull", "True/Synced");
}

Test(tokens, the_endpoint_for_ecr_wins_over_the_general_one_and_must_be_a_url) {
    Process *refused = daemon_start("registryd", .env = ARGS("AWS_ENDPOINT_URL_ECR=localhost"));
    cr_expect_eq(process_wait(refused), 2);
    cr_expect_eq(process_logged(refused, "AWS_ENDPOINT_URL_ECR is not a URL"), 1);

    Ecr *general = ecr_mock_start();
    apply_registry("pull", ECR_INLINE(AWS_KEY(ECR_SECRET)));
    daemon_start("registryd", .env = ARGS(arena_printf("AWS_ENDPOINT_URL=%s", mock_url(general->mock)),
                                          arena_printf("AWS_ENDPOINT_URL_ECR=%s", mock_url(ecr->mock))));
    await_ready("pull", "True/Synced");
    cr_expect_eq(mock_count(general->mock, NULL, NULL), 0);
}

Test(tokens, of_several_replicas_one_mints_and_the_status_covers_all) {
    apply_registry("pull", ECR_INLINE(AWS_KEY(ECR_SECRET)));
    Process *replicas[] = {start_registryd("--shards=4"), start_registryd("--shards=4")};
    ARRAY_EACH(replica, replicas)
        EVENTUALLY(daemon_metric(*replica, "leader_election_master_status") == 2, "the shards are not shared");
    await_ready("pull", "True/Synced");

    /* The shards are where they stay. A new key must be minted with once, and reach namespaces in all of them. */
    int minted = ecr_mock_minted(ecr);
    for (int i = 0; i < 12; i++)
        api_namespace(arena_printf("shared-%d", i));
    apply_registry("pull", ECR_INLINE(AWS_KEY(ECR_SECRET) ", aws_session_token: new"));
    for (int i = 0; i < 12; i++)
        await_token(arena_printf("shared-%d/pull", i), ecr_mock_token(minted + 1));
    int all = api_count("Namespace", NULL, NULL);
    EVENTUALLY(api_matches("Registry", HOME "/pull",
                           "{status: {observedGeneration: 2, namespaces: %d, readyNamespaces: %d,"
                           " shards: [{shard: 0}, {shard: 1}, {shard: 2}, {shard: 3}]}}",
                           all, all),
               "%s", api_field("Registry", HOME "/pull", "status"));

    cr_assert_eq(process_stop(replicas[0]), 0);
    for (int i = 0; i < 12; i++) {
        api_delete("Secret", arena_printf("shared-%d/pull", i));
        await_token(arena_printf("shared-%d/pull", i), ecr_mock_token(minted + 1));
    }
    cr_expect_eq(ecr_mock_minted(ecr), minted + 1);
}
