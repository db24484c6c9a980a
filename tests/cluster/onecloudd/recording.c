/* Reads recordings, and puts them into the test's cluster. */
#include "recording.h"

#include "kube/kind.h"
#include "pki/certificate.h"

const RecordedKind recorded_kinds[] = {
    {"Deployment", "deployments.json"}, {"DaemonSet", "daemonsets.json"},       {"Service", "services.json"},
    {"Ingress", "ingresses.json"},      {"PersistentVolumeClaim", "pvcs.json"}, {"ConfigMap", "configmaps.json"},
    {"Pod", "etcd-pods.json"},
};

cJSON *recorded(const char *recording, const char *file) {
    cJSON *documents;
    Error err;
    cr_assert_eq(
        yaml_read_file(shared_path(arena_printf("data/onecloud/recorded/%s/%s", recording, file)), &documents, &err), 0,
        "%s", err.text);
    return json_copy(json_first(documents));
}

Scene recording_scene(const char *recording) {
    const char *password = json_string(recorded(recording, "input.yaml"), "spec.mysql.password");
    Scene scene = scene_new();
    mysql_run(&scene.platform->mysql, "ALTER USER root IDENTIFIED BY '%s'", password);
    platform_prepare(NS);
    if (text_equal(recording, "ee-fullstack")) {
        add_masters(3, "master");
        platform_add_monitor_stack();
    }
    return scene;
}

void recording_run(Scene *scene, const char *flag) {
    scene_run(scene,
              ARGS(arena_printf("--connect-to=:23306:%s:" MYSQL_PORT, scene->platform->mysql.address),
                   arena_printf("--connect-to=:23900:%s", text_after(mock_url(scene->platform->stores), "http://")),
                   flag));
}

static void create_owned(cJSON *object, const cJSON *cluster) {
    JSON_EACH(owner, json_get(object, "metadata.ownerReferences"))
        json_set_string(owner, "uid", json_string(cluster, "metadata.uid"));
    cJSON *reply;
    int status = api_request("POST", api_path(json_string(object, "kind"), NS "/"), object, &reply);
    cr_assert_eq(status, 201, "%s", json_print(reply));
}

/* The leaf that a summary's lines describe. */
static CertificateSpec leaf_of(const cJSON *lines) {
    const char *text = json_print(lines);
    CertificateSpec spec = {text_after(json_first(lines)->valuestring, "subject=CN = "),
                            .server_auth = strstr(text, "Server Auth"),
                            .client_auth = strstr(text, "Client Auth"),
                            .not_before = clock_wall() - 60,
                            .not_after = clock_wall() + 800L * 86400,
                            .algorithm = KEY_ECDSA_P256};
    Strings names = strings_split(cJSON_GetArrayItem(lines, cJSON_GetArraySize(lines) - 1)->valuestring, ',');
    VEC_EACH(item, &names) {
        const char *name = strchr(*item, ':') + 1;
        if (*name)
            VEC_PUSH(strstr(*item, "DNS:") ? &spec.dns_names : &spec.ip_addresses, name);
    }
    return spec;
}

static cJSON *secret_of(const cJSON *summary, const CertificatePair *ca) {
    cJSON *secret = json_copy(summary), *data = json_ensure_object(secret, "stringData");
    json_set(secret, "keys", NULL);
    JSON_EACH(key, json_get(summary, "keys")) {
        if (!text_ends_with(key->string, ".crt"))
            continue;
        CertificatePair pair = *ca;
        if (!text_ends_with(key->string, "ca.crt")) {
            CertificateSpec spec = leaf_of(key);
            cr_assert_eq(certificate_sign(&spec, ca, &pair, NULL), 0);
        }
        const char *private = text_replace(key->string, ".crt", ".key");
        json_set_member(data, key->string, cJSON_CreateString(pair.certificate));
        if (json_member(json_get(summary, "keys"), private))
            json_set_member(data, private, cJSON_CreateString(pair.key));
    }
    return secret;
}

void recording_load(const char *recording) {
    const cJSON *original = recorded(recording, "cluster.json");
    const cJSON *cluster = api_create("%s", json_print(original));
    api_patch_status(CLUSTER, "%s", json_print(json_get(original, "status")));
    CertificatePair ca;
    CertificateSpec spec = {"onecloud", .not_before = clock_wall() - 60, .not_after = clock_wall() + 3650L * 86400,
                            .algorithm = KEY_ECDSA_P256};
    cr_assert_eq(certificate_make_ca(&spec, &ca, NULL), 0);
    JSON_EACH(summary, recorded(recording, "secrets-summary.json"))
        create_owned(secret_of(summary, &ca), cluster);
    ARRAY_EACH(row, recorded_kinds)
        JSON_EACH(object, recorded(recording, row->file))
            create_owned(object, cluster);
}
