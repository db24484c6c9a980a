/* Hands the host its script when the node's turn comes, and reports how that went. It never runs the script. */
#include "agent/agent.h"
#include "agent/handover.h"
#include "agent/keys.h"
#include "agent/script.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "containership/names.h"
#include "kube/names.h"
#include "one_key.h"

#define RESULT_POLL (500 * MSEC)
#define PATH_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-/"

const Flag agent_flags[] = {
    {"agent", flag_bool, offsetof(AgentOptions, enabled), "false", "Run as a node's agent, not as the controller"},
    {"node-name", flag_string, offsetof(AgentOptions, node), NULL, "The agent's Node; $NODE_NAME if unset"},
    {"agent-dir", flag_string, offsetof(AgentOptions, folder), "/etc/containership",
     "Where the agent keeps its files. It must have the same path on the host"},
    {"authorized-keys", flag_bool, offsetof(AgentOptions, authorized_keys), "false",
     "Let the agent keep the Users' SSH keys in home/.ssh/authorized_keys there"},
    {0},
};

/* There is one key, so one pass at a time uses this. */
static struct {
    const char *node, *folder;
    const Cloud *cloud;
    char triggered[64]; /* the UID of the upgrade whose trigger this process has written or seen */
    char reported[128]; /* the name of the last Event that it sent */
} agent;

typedef struct TurnRecord {
    const char *object;
} TurnRecord;

static bool record_turn(JsonText object, void *record, RecordBuilder *builder) {
    if (!handover_is_turn(object, agent.node))
        return false;
    record_text(builder, &((TurnRecord *)record)->object, object);
    return true;
}

static const WatchSpec turn_watch = {.kind = &kind_cluster_upgrade,
                                     .namespace = HOME_NAMESPACE,
                                     .record_size = sizeof(TurnRecord),
                                     .make_record = record_turn};

/* The oldest valid upgrade that has given this node its turn, or NULL. */
static const Upgrade *observe_turn(View *view) {
    Entries entries = view_list(view, &turn_watch, NULL);
    entries_sort_by_name(&entries);
    const Upgrade *oldest = NULL;
    int64_t created = INT64_MAX;
    VEC_EACH(entry, &entries) {
        Upgrade upgrade = upgrade_read(record_json(((const TurnRecord *)(*entry)->record)->object));
        if (upgrade.fault.reason) {
            log_warn("ClusterUpgrade %s is ignored: %s", (*entry)->name, upgrade.fault.message);
        } else if ((*entry)->created < created) {
            oldest = arena_copy(&upgrade, sizeof upgrade);
            created = (*entry)->created;
        }
    }
    return oldest;
}

static int note_report(UNUSED Pass *pass, void *name, int result, UNUSED const KubeReply *reply, UNUSED Error *err) {
    if (result < 0 && result != KUBE_EXISTS)
        return result;
    snprintf(agent.reported, sizeof agent.reported, "%s", (const char *)name);
    return 0;
}

static void add_report(Pass *pass, const Upgrade *upgrade, Report report) {
    const cJSON *event = report_event(upgrade, agent.node, report, pass->now);
    const char *name = json_string(event, "metadata.name");
    if (text_equal(name, agent.reported))
        return;
    Action *action =
        pass_write(pass, "report",
                   (KubeRequest){.verb = KUBE_CREATE, .kind = &kind_event, .namespace = HOME_NAMESPACE, .body = event});
    action->description = arena_printf("report %s", report_reason(report.state));
    action->params = (void *)name;
    action->finish = note_report;
    action->always = true;
}

/* The turn may end during a slow fetch, so the trigger is left to a pass that has looked again. */
static int install_script(Pass *pass, void *params, Error *err) {
    const Upgrade *upgrade = params;
    Script script;
    int r = script_fetch(pass, agent.cloud, upgrade, agent.node, &script, err);
    if (r >= 0)
        r = handover_install(agent.folder, upgrade, agent.node, script.bytes, script.size, err);
    if (r < 0)
        add_report(pass, upgrade, (Report){SCRIPT_MISSING, arena_printf("the agent has no script: %s", err->text)});
    if (r == -ENOTCONN) /* only an edit of the upgrade can help */
        pass_give_up(pass);
    if (r < 0)
        return error_wrap(err, r, "ClusterUpgrade %s", upgrade->name);
    pass_requeue(pass, 0);
    return ACTION_STOP;
}

static void note_trigger(const Upgrade *upgrade) {
    snprintf(agent.triggered, sizeof agent.triggered, "%s", upgrade->uid);
}

static int write_trigger(Pass *pass, void *params, Error *err) {
    const Upgrade *upgrade = params;
    int r = handover_trigger(agent.folder, upgrade, err);
    if (r < 0)
        return r;
    note_trigger(upgrade);
    pass_requeue(pass, RESULT_POLL);
    log_info("ClusterUpgrade %s: the host may now run %s", upgrade->name, handover_script_path(agent.folder, upgrade));
    return 0;
}

static int remove_trigger(UNUSED Pass *pass, UNUSED void *params, Error *err) {
    return handover_withdraw(agent.folder, err);
}

static int reconcile(Pass *pass, Error *err) {
    const Upgrade *upgrade = observe_turn(pass->view);
    HostFiles files;
    int r = handover_observe(agent.folder, upgrade, &files, err);
    if (r < 0)
        return r;
    HandoverPlan plan = handover_plan(upgrade, &files, upgrade && text_equal(agent.triggered, upgrade->uid));

    if (plan.withdraw)
        pass_add(pass,
                 (Action){.name = "remove-trigger", .description = "remove the trigger file", .run = remove_trigger});
    if (!upgrade) {
        agent.triggered[0] = '\0';
        return 0;
    }
    if (files.trigger_matches && !plan.withdraw)
        note_trigger(upgrade);
    if (plan.install)
        pass_add(pass, (Action){.name = "install-script",
                                .description = "fetch and write the script",
                                .params = (void *)upgrade,
                                .run = install_script});
    if (plan.trigger)
        pass_add(pass, (Action){.name = "write-trigger",
                                .description = "write the trigger file",
                                .params = (void *)upgrade,
                                .run = write_trigger});
    if (plan.report.state != SCRIPT_UNKNOWN)
        add_report(pass, upgrade, plan.report);
    if (!plan.install && plan.report.state <= SCRIPT_STARTED && !pass->dry_run)
        pass_requeue(pass, RESULT_POLL);
    return 0;
}

static int check_options(AgentOptions *options, Error *err) {
    options->node = text_trim(text_or(options->node, getenv("NODE_NAME")));
    int r = name_check_subdomain(options->node, err);
    if (r < 0)
        return error_wrap(err, r, "set NODE_NAME or --node-name to the agent's Node");
    if (options->folder[0] != '/' || options->folder[strspn(options->folder, PATH_CHARACTERS)])
        return error_set(err, -EINVAL, "--agent-dir: write an absolute path of letters, digits and /._-");
    size_t size = strlen(options->folder);
    while (size > 0 && options->folder[size - 1] == '/')
        size--;
    options->folder = arena_copy(options->folder, size);
    return 0;
}

int agent_setup(Runtime *runtime, AgentOptions *options, const Cloud *cloud, Error *err) {
    static const Trigger triggers[] = {{&turn_watch, wake_one_key}, {0}};
    static const ControllerSpec spec = {.name = "agent",
                                        .triggers = triggers,
                                        .reconcile = reconcile,
                                        .started = start_one_key,
                                        .max_backoff = 10 * SECOND};
    runtime_stand_alone(runtime);
    runtime_options(runtime)->election.enabled = false;
    int r = check_options(options, err);
    if (r < 0)
        return r;
    agent.node = options->node;
    agent.folder = arena_printf("%s/scripts/upgrade", options->folder);
    agent.cloud = cloud;
    if (cloud)
        r = runtime_register(runtime, &spec, err);
    return r < 0 || !options->authorized_keys ? r : keys_setup(runtime, options->folder, err);
}
