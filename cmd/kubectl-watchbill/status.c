/* `status`. What the user may not read is named and left out, so that the rest is still shown. */
#include "commands.h"

#include "base/clock.h"
#include "base/text.h"
#include "leaders.h"
#include "output.h"

typedef struct Survey {
    Arena arena; /* of the findings, which outlive a list's pages */
    const Resource *resource;
    cJSON *daemons, *unready;
    long long objects;
    Strings namespaces; /* where it looked; empty for everywhere */
    Strings errors;
} Survey;

static void survey_release(Survey *survey) {
    arena_release(&survey->arena);
}

static int judge_item(void *context, JsonText item, UNUSED Error *err) {
    Survey *survey = context;
    ARENA_SCOPE(scratch);
    const cJSON *object = json_from(item);
    Verdict verdict = verdict_of(survey->resource->judge, object);
    survey->objects++;
    if (verdict.outcome == OUTCOME_DONE)
        return 0;
    ObjectRef ref = object_ref(survey->resource->kind, object);
    ARENA_USE(&survey->arena);
    cJSON_AddItemToArray(survey->unready,
                         json_make("{'kind': %s, 'namespace': %s, 'name': %s, 'daemon': %s, 'reason': %s,"
                                   " 'message': %s, 'since': %s}",
                                   ref.kind->name, ref.namespace, ref.name, survey->resource->daemon, verdict.reason,
                                   verdict.message, verdict.since ? time_format(verdict.since) : NULL));
    return 0;
}

/* A kind whose CRD is not installed has no objects. */
static int survey_objects(const Session *session, const Resource *resource, Survey *survey, Error *err) {
    const char *namespace = session_namespace(session, resource);
    KubeRequest request = session_request(
        session, (KubeRequest){KUBE_GET, resource->kind, namespace, .label_selector = session->options->selector});
    survey->resource = resource;
    if (namespace)
        strings_add_once(&survey->namespaces, namespace);
    int r = kube_list_each(session->kube, &request, judge_item, survey, err);
    return r == KUBE_NOT_SERVED ? 0 : r;
}

static int survey_leases(const Session *session, Survey *survey, Error *err) {
    cJSON *leases = NULL;
    int r =
        session_list(session, (KubeRequest){KUBE_GET, &kind_lease, session->options->lease_namespace}, &leases, err);
    if (r < 0)
        return r;
    ARRAY_EACH(resource, resources)
        cJSON_AddItemToArray(survey->daemons, leaders_of(resource->daemon, leases, clock_wall()));
    return 0;
}

/* Notes a refusal, and passes on any other failure. */
static int tolerate_refusal(Survey *survey, int result, const Error *err) {
    if (result != KUBE_FORBIDDEN)
        return result;
    VEC_PUSH(&survey->errors, arena_strdup(err->text));
    return 0;
}

static void print_tables(const Survey *survey) {
    int64_t now = clock_wall();
    if (json_first(survey->daemons))
        printf("%s\n", leaders_render(survey->daemons, now));
    Table table = {0};
    TABLE_ROW(&table, "NAMESPACE", "NOT READY", "REASON", "SINCE", "MESSAGE");
    JSON_EACH(item, survey->unready) {
        const char *word = resource_word(resource_find(json_string(item, "kind")));
        TABLE_ROW(&table, json_string(item, "namespace"), arena_printf("%s/%s", word, json_string(item, "name")),
                  json_string(item, "reason"), age_format(time_parse(json_string(item, "since")), now),
                  json_string(item, "message"));
    }
    if (table.count > 1)
        printf("%s\n", table_render(&table));
    say("%lld of %lld objects in %s are Ready%s", survey->objects - cJSON_GetArraySize(survey->unready),
        survey->objects, text_or(strings_join(&survey->namespaces, " and "), "all namespaces"),
        survey->errors.count ? ", of those that you may read" : "");
}

Outcome show_status(const Session *session) {
    Error err;
    AUTO(survey_release) Survey survey = {.daemons = cJSON_CreateArray(), .unready = cJSON_CreateArray()};
    int r = tolerate_refusal(&survey, survey_leases(session, &survey, &err), &err);
    for (size_t i = 0; r >= 0 && i < RESOURCE_COUNT; i++)
        r = tolerate_refusal(&survey, survey_objects(session, &resources[i], &survey, &err), &err);
    if (r < 0)
        return report_error(&err);

    if (session->options->format == FORMAT_TABLE)
        print_tables(&survey);
    else
        print_document(session,
                       json_make("{'daemons': %p, 'objects': %lld, 'notReady': %p, 'errors': %p}", survey.daemons,
                                 survey.objects, survey.unready, json_new_strings(&survey.errors)));
    VEC_EACH(text, &survey.errors)
        complain("error: %s", *text);
    return survey.errors.count ? OUTCOME_ERROR : OUTCOME_DONE;
}
