/* The monitor service's system alerts. The status lists those that we maintain, and no other is ever deleted. */
#include "phases/phases.h"

#include "base/text.h"
#include "model/data.h"

static const Things alerts = {"monitor", "commonalert"};

static cJSON *model_of(const cJSON *alert) {
    cJSON *model = json_make("{'database': %s, 'measurement': %s, 'tags': [], 'group_by': [], 'select': []}",
                             json_string(alert, "database") ?: "telegraf", json_string(alert, "measurement"));
    JSON_EACH(field, json_get(alert, "fields"))
        cJSON_AddItemToArray(
            json_get(model, "select"),
            json_make("[{'type': 'field', 'params': [%p]}, {'type': %s}, %p]", field,
                      json_string(alert, "function") ?: "last",
                      json_bool(alert, "alias", false) ? json_make("{'type': 'alias', 'params': [%p]}", field) : NULL));
    JSON_EACH(tag, json_get(alert, "tags"))
        JSON_EACH(value, tag)
            cJSON_AddItemToArray(json_get(model, "tags"),
                                 json_make("{'key': %s, 'operator': '=', 'value': %p, 'condition': %s}", tag->string,
                                           value, json_string(alert, "tagCondition") ?: "OR"));
    if (json_get(alert, "groupBy"))
        json_set(model, "group_by", json_make("[{'type': 'field', 'params': [%p]}]", json_get(alert, "groupBy")));
    return model;
}

cJSON *alert_body(const cJSON *alert) {
    const char *name = json_string(alert, "name");
    const cJSON *query = json_make("{'from': '60m', 'reduce': %s, 'comparator': %s, 'threshold': %p, 'field_opt': %s, "
                                   "'condition_type': %s, 'model': %p}",
                                   json_string(alert, "reduce") ?: "last", json_string(alert, "comparator"),
                                   json_get(alert, "threshold"), json_bool(alert, "ratio", false) ? "/" : NULL,
                                   json_string(alert, "conditionType"), model_of(alert));
    cJSON *body =
        json_make("{'name': %s, 'meta_name': %s, 'description': %s, 'level': %s, 'alert_type': 'system',"
                  " 'scope': 'system', 'recipients': ['commonalert-default'], 'metric_query': [%p]}",
                  name, name, json_string(alert, "description"), json_string(alert, "level") ?: "fatal", query);
    json_merge(body, json_get(alert, "extra") ?: json_make("{}"));
    return body;
}

static bool covers(const cJSON *stored, const cJSON *wanted) {
    return json_first(wanted) ? json_contains(stored, wanted) : !json_first(stored);
}

/* Thresholds are the users' to tune. */
bool alert_differs(const cJSON *stored, const cJSON *body) {
    const cJSON *query = json_first(json_get(body, "metric_query"));
    const cJSON *details = json_first(json_get(stored, "common_alert_metric_details"));
    const cJSON *condition = json_first(json_get(stored, "settings.conditions"));
    const char *no_data = json_string(body, "no_data_state");
    return !text_equal(json_string(stored, "level"), json_string(body, "level")) ||
           (no_data && !text_equal(json_string(stored, "no_data_state"), no_data)) ||
           !text_equal(json_string(details, "comparator"), json_string(query, "comparator")) ||
           !covers(json_get(details, "filters"), json_get(query, "model.tags")) ||
           !covers(json_get(condition, "query.model.select"), json_get(query, "model.select"));
}

static const cJSON *find_alert(const cJSON *stored, const char *name) {
    return json_find(stored, "name", name) ?: json_find(stored, "metadata.meta_name", name);
}

int phase_alerts(Site *site, UNUSED const Component *component, Error *err) {
    const cJSON *wanted = data_get(DATA_ALERTS, "");
    cJSON *stored, *names = cJSON_CreateArray();
    int r = things_list(site, alerts, "alert_type=system&details=true&scope=system&limit=0", &stored, err);
    JSON_EACH(alert, wanted) {
        const cJSON *found = find_alert(stored, json_string(alert, "name"));
        cJSON *body = alert_body(alert);
        cJSON_AddItemToArray(names, json_copy(json_get(alert, "name")));
        if (r == 0 && !found) {
            r = things_create(site, alerts, body, NULL, err);
        } else if (r == 0 && alert_differs(found, body)) {
            json_set(body, "force_update", cJSON_CreateTrue());
            r = things_send(site, alerts, "PUT", found, NULL, body, err);
        }
    }
    Strings maintained = json_strings(site->status, "maintained.alerts");
    VEC_EACH(name, &maintained)
        if (r == 0 && !json_find(wanted, "name", *name) && find_alert(stored, *name))
            r = things_send(site, alerts, "DELETE", find_alert(stored, *name), NULL, NULL, err);
    if (r == 0)
        site_note(site, "maintained", "alerts", names);
    return r;
}
