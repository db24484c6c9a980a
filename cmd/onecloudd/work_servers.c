/* A pass's steps on MySQL, ClickHouse, Keystone and the other services.
 * A step that was found right is not repeated until its inputs change, a server was down, or --verify-interval has
 * passed. MySQL and Keystone themselves are asked once in every pass, so an outage shows. */
#include "work.h"

#include "base/clock.h"
#include "base/text.h"
#include "kube/conditions.h"
#include "model/accounts.h"
#include "model/names.h"
#include "phases/identity.h"
#include "phases/phases.h"
#include "servers/databases.h"

static bool note_failure(Work *work, int result, const char *reason, const char *subject, const Error *err) {
    ARENA_USE(pass_arena(work->pass));
    if (result == -ENODATA)
        problems_add(&work->problems, "Waiting", "%s", err->text);
    else if (result < 0)
        problems_add(&work->problems, reason, "%s%s%s", text_or(subject, ""), subject ? ": " : "", err->text);
    return result >= 0;
}

static bool note_reach(Work *work, Reach *reach, int result, const char *reason, const Error *err) {
    *reach = note_failure(work, result, reason, NULL, err) ? REACH_UP : REACH_DOWN;
    if (*reach == REACH_DOWN)
        work->memory->verify_at = 0;
    return *reach == REACH_UP;
}

static bool mysql_is_up(Work *work) {
    Error err;
    if (work->mysql != REACH_UNKNOWN)
        return work->mysql == REACH_UP;
    int r = mysql_check_login(&work->site, &err);
    return note_reach(work, &work->mysql, r, r == -EACCES ? "MySQLLoginRefused" : "MySQLUnavailable", &err);
}

static bool keystone_is_up(Work *work) {
    Error err;
    if (work->keystone != REACH_UNKNOWN)
        return work->keystone == REACH_UP;
    const char *region = json_string(work->plan->model->input.spec, "region");
    int r = identity_ensure_region(&work->site, region, &err);
    if (r == 0)
        site_note(&work->site, "region", "RegionId", cJSON_CreateString(region));
    else if (r != -EACCES)
        error_prefix(&err, "waiting for Keystone");
    return note_reach(work, &work->keystone, r, r == -EACCES ? "KeystoneLoginRefused" : "KeystoneUnavailable", &err);
}

typedef struct Step {
    Work *work;
    const Component *component;
    const char *key;
    const cJSON *status; /* as it was before */
} Step;

/* Returns false if the step is known to be right. */
static bool step_begin(Step *step, const Task *task, const char *name, int variant) {
    *step = (Step){task->work, task->component, arena_printf("%s %s %d", task->component->name, name, variant)};
    if (memory_has_step(task->work->memory, step->key))
        return false;
    step->status = json_copy(task->work->site.status);
    return true;
}

/* A step that noted something is remembered only once the status has kept that. */
static bool step_end(const Step *step, int result, const char *reason, const Error *err) {
    if (result == 0 && json_equal(step->status, step->work->site.status))
        memory_add_step(step->work->memory, step->key);
    return note_failure(step->work, result, reason, step->component->name, err);
}

static bool ensure_databases(const Task *task, const LoginRules *rules, Error *err) {
    const Component *component = task->component;
    Site *site = &task->work->site;
    Step step;
    if (!json_get(component->row, "database") ||
        !scope_holds(&component->scope, json_string(component->row, "databaseWhen")))
        return true;
    if (!mysql_is_up(task->work))
        return false;
    if (step_begin(&step, task, "mysql", rules->mysql) &&
        !step_end(&step,
                  mysql_ensure(site, json_get(component->account, "db"),
                               json_string(component->account, "secondDatabase"), rules->mysql, err),
                  "DatabaseFailed", err))
        return false;
    return !scope_holds(&component->scope, "row.clickhouse spec.clickhouse.host") ||
           !step_begin(&step, task, "clickhouse", rules->clickhouse) ||
           step_end(&step,
                    clickhouse_ensure(site, json_get(component->account, "clickhouse_conf"), rules->clickhouse, err),
                    "ClickHouseFailed", err);
}

int work_ensure_logins(UNUSED Pass *pass, void *params, Error *err) {
    const Task *task = params;
    Work *work = task->work;
    const Component *component = task->component;
    ARENA_SCOPE(scratch);
    LoginRules rules = work->plan->logins[component - work->plan->model->components.items];
    if (rules.refused)
        return ACTION_SKIP;
    /* With no file to tell when its password changes, a component has it from us alone. */
    if (!component->file_owner && work->keystone == REACH_UP)
        rules.mysql = PASSWORD_SET;
    Step step;
    bool ready = ensure_databases(task, &rules, err);
    if (ready && json_get(component->row, "user"))
        ready = keystone_is_up(work) &&
                (!step_begin(&step, task, "user", rules.keystone) ||
                 step_end(&step, identity_ensure_user(&work->site, component->account, rules.keystone, false, err),
                          "RegistrationFailed", err));
    progress_of(work, component)->logins_ready = ready;
    return ready ? 0 : ACTION_SKIP;
}

/* Returns whether the component is in the catalog, if only with its internal endpoints. */
static bool register_services(const Task *task, Error *err) {
    Step step;
    if (!keystone_is_up(task->work))
        return false;
    if (!step_begin(&step, task, "register", 0))
        return true;
    int r = 0;
    JSON_EACH(entry, json_get(task->component->row, "register"))
        r = r ?: identity_register_entry(&task->work->site, task->component, entry, err);
    return step_end(&step, r, "RegistrationFailed", err) || r == -ENODATA;
}

int work_register(UNUSED Pass *pass, void *params, Error *err) {
    const Task *task = params;
    Work *work = task->work;
    const Component *component = task->component;
    const cJSON *phases = json_get(component->row, "phases"), *probe = json_get(component->row, "probe");
    ARENA_SCOPE(scratch);
    if (!phases && !json_get(component->row, "register"))
        return ACTION_SKIP;
    bool registered = register_services(task, err);
    restart_tend(work, component, registered);
    if (!registered)
        return ACTION_SKIP;
    Step step;
    if (probe && step_begin(&step, task, "probe", 0) &&
        !step_end(&step,
                  rest_probe(&work->site, json_string(probe, "service"), json_string(probe, "method") ?: "GET",
                             arena_printf("%s?limit=1", json_string(probe, "path")), err),
                  "ServiceUnavailable", err))
        return ACTION_SKIP;
    JSON_EACH(phase, phases) {
        if (!step_begin(&step, task, phase->valuestring, 0))
            continue;
        int r = phase_run(&work->site, component, phase->valuestring, err);
        bool silent = r == -ECONNREFUSED || r == -ETIMEDOUT;
        if (!step_end(&step, r, silent ? "ServiceUnavailable" : "PhaseFailed", err) && silent)
            return ACTION_SKIP;
    }
    return 0;
}

int work_withdraw(UNUSED Pass *pass, void *params, Error *err) {
    const Task *task = params;
    Work *work = task->work;
    ARENA_SCOPE(scratch);
    Progress *progress = progress_of(work, task->component);
    bool registered = json_get(task->component->row, "register") || json_get(task->component->row, "services");
    progress->withdrawn =
        progress->withdrawn || !registered ||
        (keystone_is_up(work) && note_failure(work, identity_withdraw(&work->site, task->component, err),
                                              "RegistrationFailed", task->component->name, err));
    return progress->withdrawn ? 0 : ACTION_SKIP;
}

static void report_replication(Work *work, const cJSON *faults, Error *err) {
    const cJSON *details =
        json_make("{'ip': %s, 'status': %p}", json_string(work->plan->model->input.spec, "mysql.host"), faults);
    int r = rest_call(
        &work->site, "notify", "POST", "/v2/notifications/event-notify",
        json_make("{'notifications': {'event': 'DBINSTANCE/MYSQL_OUT_OF_SYNC', 'resource_details': %p}}", details),
        NULL, err);
    pass_event(work->pass, work->cluster, EVENT_WARNING, "MySQLOutOfSync", "MySQL does not replicate%s%s",
               r < 0 ? ", and the notify service was not told: " : "",
               r < 0 ? redact(err->text, &work->plan->secrets) : "");
}

int work_check_servers(Pass *pass, void *params, Error *err) {
    Work *work = ((const Task *)params)->work;
    uint64_t now = clock_now(), interval = work->plan->observed->settings->mysql_check_minutes * MINUTE;
    if (interval == 0 || now < work->memory->check_replication_at || !mysql_is_up(work) || !keystone_is_up(work))
        return ACTION_SKIP;
    work->memory->check_replication_at = now + interval;
    cJSON *faults;
    if (!mysql_check_replication(&work->site, &faults)) {
        condition_remove(work->site.status, "MySQLReplicating");
        return 0;
    }
    Strings hosts = {0};
    JSON_EACH(fault, faults)
        VEC_PUSH(&hosts, json_string(fault, "ip"));
    Condition condition = {"MySQLReplicating", TRUTH_TRUE, "InSync"};
    if (hosts.count > 0) {
        condition = (Condition){condition.type, TRUTH_FALSE, "OutOfSync",
                                arena_printf("see SHOW REPLICA STATUS on %s", strings_join(&hosts, " and "))};
        report_replication(work, faults, err);
    }
    condition_set(work->site.status, condition, 0, pass->now);
    return 0;
}
