#include "spec.h"

#include "base/hash.h"
#include "keys.h"
#include "kube/names.h"
#include "tapp/names.h"

enum { DEFAULT_HISTORY_LIMIT = 10, CLAIM_TEMPLATE_LIMIT = 32 };

void problem_note(Problem *problem, const char *reason, const char *format, ...) {
    if (problem->reason)
        return;
    va_list arguments;
    va_start(arguments, format);
    *problem = (Problem){reason, arena_vprintf(format, arguments)};
    va_end(arguments);
}

static cJSON_bool is_count(const cJSON *value) {
    return json_int(value, "", -1) >= 0;
}

static cJSON_bool is_text_map(const cJSON *value) {
    JSON_EACH(member, value)
        if (!cJSON_IsString(member) && !cJSON_IsNull(member))
            return false;
    return cJSON_IsObject(value);
}

typedef struct Shape {
    const char *path;
    cJSON_bool (*fits)(const cJSON *value);
    const char *wanted;
} Shape;

static const Shape spec_shapes[] = {
    {"replicas", is_count, "a whole number, 0 or more"},
    {"selector", cJSON_IsObject, "a label selector"},
    {"templatePool", cJSON_IsObject, "a map of names to pod templates"},
    {"templates", is_text_map, "a map of ids to template names"},
    {"statuses", is_text_map, "a map of ids to Killed"},
    {"defaultTemplateName", cJSON_IsString, "text"},
    {"serviceName", cJSON_IsString, "text"},
    {"volumeClaimTemplates", cJSON_IsArray, "a list of claims"},
    {"forceDeletePod", cJSON_IsBool, "true or false"},
    {"neverMigrate", cJSON_IsBool, "true or false"},
    {"autoDeleteUnusedTemplate", cJSON_IsBool, "true or false"},
    {"updateStrategy", cJSON_IsObject, "a map"},
    {"updateStrategy.template", cJSON_IsString, "text"},
    {"updateStrategy.forceUpdate", cJSON_IsObject, "a map"},
    {0},
};

static const Shape metadata_shapes[] = {
    {"", cJSON_IsObject, "a map"},
    {"metadata", cJSON_IsObject, "a map"},
    {"metadata.labels", is_text_map, "a map of texts; quote numbers and booleans"},
    {"metadata.annotations", is_text_map, "a map of texts; quote numbers and booleans"},
    {"spec", cJSON_IsObject, "a map"},
    {0},
};

static const Shape pod_shapes[] = {
    {"spec.containers", cJSON_IsArray, "a list"},
    {"spec.initContainers", cJSON_IsArray, "a list"},
    {"spec.volumes", cJSON_IsArray, "a list"},
    {"spec.readinessGates", cJSON_IsArray, "a list"},
    {0},
};

static int check_shapes(const cJSON *object, const char *where, const Shape *shapes, Error *err) {
    for (const Shape *shape = shapes; shape->path; shape++) {
        const cJSON *value = json_get(object, shape->path);
        if (value && !shape->fits(value))
            return error_set(err, -EINVAL, "%s%s%s must be %s", where, *shape->path ? "." : "", shape->path,
                             shape->wanted);
    }
    return 0;
}

static Budget read_budget(const cJSON *value, Budget fallback) {
    if (!value)
        return fallback;
    const char *text = cJSON_GetStringValue(value);
    int64_t amount = json_int(value, "", 0);
    if (text && !(text_ends_with(text, "%") && text_to_int(arena_copy(text, strlen(text) - 1), &amount)))
        return (Budget){0};
    return (Budget){.amount = (int)MAX(0, MIN(amount, text ? 100 : REPLICA_LIMIT)), .percent = text != NULL};
}

int budget_of(Budget budget, int wanted) {
    return budget.percent ? (budget.amount * wanted + 99) / 100 : budget.amount;
}

static int read_count(const cJSON *source, const char *path, int fallback) {
    int64_t count = json_int(source, path, fallback);
    return (int)MAX(0, MIN(count, INT32_MAX));
}

static Retention read_retention(const cJSON *source, const char *event) {
    const char *policy = json_string(json_member(source, "persistentVolumeClaimRetentionPolicy"), event);
    return !policy ? RETENTION_UNSET : text_equal(policy, "Delete") ? RETENTION_DELETE : RETENTION_RETAIN;
}

static void read_settings(const cJSON *source, Spec *spec) {
    const cJSON *strategy = json_member(source, "updateStrategy");
    *spec = (Spec){
        .source = source,
        .replicas = read_count(source, "replicas", 0),
        .rolling_budget = read_budget(json_member(strategy, "maxUnavailable"), (Budget){1}),
        .forced_budget = read_budget(json_get(strategy, "forceUpdate.maxUnavailable"), (Budget){100, true}),
        .partition = read_count(strategy, "partition", 0),
        .min_ready_seconds = read_count(source, "minReadySeconds", 0),
        .history_limit = read_count(source, "revisionHistoryLimit", DEFAULT_HISTORY_LIMIT),
        .paused = json_bool(strategy, "paused", false),
        .resize_in_place = json_bool(strategy, "resizeInPlace", false),
        .force_delete = json_bool(source, "forceDeletePod", false),
        .never_migrate = json_bool(source, "neverMigrate", false),
        .keep_finished = json_bool(source, "keepFinishedPods", false),
        .service_name = text_or(json_string(source, "serviceName"), NULL),
        .when_deleted = read_retention(source, "whenDeleted"),
        .when_scaled = read_retention(source, "whenScaled"),
    };
}

static cJSON *default_selector(const cJSON *template) {
    cJSON *labels = cJSON_CreateObject();
    JSON_EACH(label, json_get(template, "metadata.labels"))
        if (label->string && !is_instance_label(label->string))
            json_set_member(labels, label->string, json_copy(label));
    return json_make("{'matchLabels': %p}", labels);
}

static int read_selector(Spec *spec, Error *err) {
    spec->selector_source = json_member(spec->source, "selector");
    spec->selector_defaulted = !spec->selector_source;
    if (spec->selector_defaulted)
        spec->selector_source = default_selector(json_member(spec->source, "template"));
    Selector whole = {0};
    int r = selector_from_json(spec->selector_source, &whole, err);
    if (r < 0)
        return error_wrap(err, r, spec->selector_defaulted ? "spec.template.metadata.labels" : "spec.selector");
    if (spec->selector_defaulted && whole.count == 0)
        return error_set(err, -EINVAL, "there is no selector; set spec.selector, or give spec.template labels");
    spec->selector_text = selector_format(&whole);
    VEC_EACH(requirement, &whole)
        if (!is_instance_label(requirement->key))
            VEC_PUSH(&spec->selector, *requirement);
    return 0;
}

static int read_claims(Spec *spec, Error *err) {
    JSON_EACH(source, json_member(spec->source, "volumeClaimTemplates")) {
        const char *where = arena_printf("spec.volumeClaimTemplates[%zu]", spec->claims.count);
        if (spec->claims.count == CLAIM_TEMPLATE_LIMIT)
            return error_set(err, -EINVAL, "%s: the limit is %d claim templates", where, CLAIM_TEMPLATE_LIMIT);
        ClaimTemplate claim = {.name = json_string(source, "metadata.name"), .source = source};
        int r = check_shapes(source, where, metadata_shapes, err);
        if (r < 0)
            return r;
        r = name_check_dns_label(claim.name, err);
        if (r < 0)
            return error_wrap(err, r, "%s.metadata.name", where);
        const cJSON *size = json_get(source, "spec.resources.requests.storage");
        if (size && quantity_parse(cJSON_IsString(size) ? size->valuestring : json_print(size), &claim.size, NULL) < 0)
            claim.size = (Quantity){0}; /* the server says what is wrong when a claim is made */
        VEC_PUSH(&spec->claims, claim);
    }
    return 0;
}

static uint64_t wiring_of(const Spec *spec) {
    Strings names = {0};
    VEC_EACH(claim, &spec->claims)
        VEC_PUSH(&names, claim->name);
    strings_sort(&names);
    return hash_text(arena_printf("%s/%s", text_or(spec->service_name, ""), strings_join(&names, ",")));
}

static int compare_templates(const void *a, const void *b) {
    return strcmp(((const Template *)a)->name, ((const Template *)b)->name);
}

static Template *find_template(const Spec *spec, const char *name) {
    return bsearch(&(Template){.name = text_or(name, "")}, spec->templates.items, spec->templates.count,
                   sizeof(Template), compare_templates);
}

static void list_templates(Spec *spec, const char *fallback) {
    Strings names = {0};
    VEC_PUSH(&names, fallback);
    JSON_EACH(pin, json_member(spec->source, "templates"))
        VEC_PUSH(&names, text_or(cJSON_GetStringValue(pin), ""));
    strings_sort(&names);
    VEC_EACH(name, &names)
        if (name == names.items || !text_equal(*name, name[-1]))
            VEC_PUSH(&spec->templates, (Template){.name = *name});
}

static void inspect_template(const Spec *spec, Template *template, uint64_t wiring) {
    bool is_default = text_equal(template->name, TAPP_DEFAULT_TEMPLATE);
    const char *where = is_default ? "spec.template" : arena_printf("spec.templatePool.%s", template->name);
    if (is_default)
        template->source = json_member(spec->source, "template");
    Error err;
    if (!template->source)
        problem_note(&template->problem, "TemplateMissing",
                     "%s does not exist; add it, or correct spec.templates or spec.defaultTemplateName", where);
    else if (check_shapes(template->source, where, metadata_shapes, &err) < 0 ||
             check_shapes(template->source, where, pod_shapes, &err) < 0)
        problem_note(&template->problem, "InvalidTemplate", "%s", err.text);
    else if (!json_first(json_get(template->source, "spec.containers")))
        problem_note(&template->problem, "InvalidTemplate", "%s has no containers; add one", where);
    else if (!selector_matches(&spec->selector, json_get(template->source, "metadata.labels")))
        problem_note(&template->problem, "SelectorMismatch", "the labels of %s do not match the selector %s; add them",
                     where, spec->selector_text);
    template->restart = restart_parse(json_string(template->source, "spec.restartPolicy"));
    template->fingerprint = fingerprint_of(template->source, wiring);
}

static void read_templates(Spec *spec) {
    const char *fallback = text_or(json_string(spec->source, "defaultTemplateName"), TAPP_DEFAULT_TEMPLATE);
    const char *rolling = text_or(json_string(spec->source, "updateStrategy.template"), fallback);
    bool prune = json_bool(spec->source, "autoDeleteUnusedTemplate", false);
    list_templates(spec, fallback);
    JSON_EACH(entry, json_member(spec->source, "templatePool")) {
        Template *template = find_template(spec, entry->string);
        if (template)
            template->source = cJSON_IsNull(entry) ? NULL : entry;
        else if (prune && !text_equal(entry->string, rolling))
            VEC_PUSH(&spec->unused, entry->string);
    }
    uint64_t wiring = wiring_of(spec);
    VEC_EACH(template, &spec->templates) {
        template->rolling = text_equal(template->name, rolling);
        inspect_template(spec, template, wiring);
    }

    Template *usual = find_template(spec, fallback);
    spec->template_of = arena_array((size_t)spec->replicas, sizeof(Template *));
    for (int id = 0; id < spec->replicas; id++)
        spec->template_of[id] = usual;
    JSON_EACH(pin, json_member(spec->source, "templates")) {
        int id = id_parse(pin->string);
        if (id >= 0 && id < spec->replicas)
            spec->template_of[id] = find_template(spec, cJSON_GetStringValue(pin));
    }
}

static void read_kills(Spec *spec) {
    spec->killed = arena_array((size_t)spec->replicas, sizeof(bool));
    JSON_EACH(entry, json_member(spec->source, "statuses")) {
        int id = id_parse(entry->string);
        if (id >= 0 && id < spec->replicas)
            spec->killed[id] = text_equal(cJSON_GetStringValue(entry), "Killed");
    }
}

int spec_read(const cJSON *source, Spec *spec, Error *err) {
    read_settings(source, spec);
    if (!cJSON_IsObject(source))
        return error_set(err, -EINVAL, "spec is missing or no map; give it replicas and a template");
    int r = check_shapes(source, "spec", spec_shapes, err);
    if (r < 0)
        return r;
    if (spec->replicas > REPLICA_LIMIT)
        return error_set(err, -EINVAL, "spec.replicas is %s, and the limit is %d; lower it, or use several TApps",
                         json_print(json_member(source, "replicas")), REPLICA_LIMIT);
    r = read_selector(spec, err);
    if (r >= 0)
        r = read_claims(spec, err);
    if (r < 0)
        return r;
    read_templates(spec);
    read_kills(spec);
    return 0;
}
