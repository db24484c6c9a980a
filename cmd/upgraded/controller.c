/* Runs all upgrades under one key, so that no two passes can each give a turn.
 * Nothing is done to a node before the upgrade's status says so. A cordon is marked on the Node itself, and lifted
 * whenever no running upgrade needs it. So an upgrade has no finalizer, and can be deleted while we are down. */
#include "controller.h"
#include "base/clock.h"
#include "base/text.h"
#include "cloud_status.h"
#include "containership/home.h"
#include "observe.h"
#include "one_key.h"
#include <limits.h>

enum { UNCORDON_BATCH = 1, DRAIN_BATCH };

typedef struct Settings {
    const Cloud *cloud;
    OwnPod own_pod;
} Settings;

typedef struct Item {
    const Entry *entry;
    const cJSON *object;
    Upgrade upgrade;
    Situation situation;
    Plan plan;
    const char *version; /* after our last write; NULL once one has failed */
} Item;

typedef VEC(Item *) Items;

typedef struct Patch {
    Item *item;
    const char *subresource;
    const cJSON *body;
} Patch;

static int build_patch(UNUSED Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const Patch *patch = params;
    const Item *item = patch->item;
    if (!item->version)
        return ACTION_SKIP;
    *request = (KubeRequest){.verb = KUBE_MERGE_PATCH,
                             .kind = &kind_cluster_upgrade,
                             .namespace = item->entry->namespace,
                             .name = item->entry->name,
                             .subresource = patch->subresource,
                             .body = patch->body,
                             .version = item->version,
                             .metadata_only = true};
    return 0;
}

static int finish_patch(Pass *pass, void *params, int result, const KubeReply *reply, UNUSED Error *err) {
    const Patch *patch = params;
    Item *item = patch->item;
    ARENA_USE(pass_arena(pass));
    item->version = result < 0 ? NULL : scan_string(scan_path(reply->body, "metadata.resourceVersion"));
    if (result >= 0 && patch->subresource)
        VEC_EACH(notice, &item->plan.notices)
            pass_event(pass, entry_ref(item->entry), notice->warning ? EVENT_WARNING : EVENT_NORMAL,
                       notice->cause.reason, "%s", notice->cause.message);
    return result == KUBE_NOT_FOUND ? ACTION_STOP : result;
}

/* One upgrade's failure stops no other's write. */
static void add_patch(Pass *pass, Item *item, const char *path, const cJSON *wanted) {
    const cJSON *current = json_get(item->object, path);
    const cJSON *changes = current && wanted ? json_diff(current, wanted) : wanted;
    if (!changes)
        return;
    cJSON *body = cJSON_CreateObject();
    json_set(body, path, json_copy(changes));
    bool is_status = text_equal(path, "status");
    Patch patch = {item, is_status ? "status" : NULL, body};
    const Cause *why = &item->plan.progress.cause;
    pass_add(pass,
             (Action){.name = is_status ? "write-status" : "write-spec-status",
                      .description = arena_printf("write %s of ClusterUpgrade %s (%s: %s)", path, item->entry->name,
                                                  text_or(why->reason, ""), text_or(why->message, "")),
                      .params = arena_copy(&patch, sizeof patch),
                      .build = build_patch,
                      .finish = finish_patch,
                      .always = true});
}

static void record_progress(Pass *pass, Item *item) {
    const Settings *settings = pass->context;
    cJSON *status = progress_status(&item->plan.progress, item->object, pass->now);
    VEC_EACH(name, &item->plan.finished) {
        const Node *node = nodes_find(&item->situation.nodes, *name);
        if (node && cloud_has(settings->cloud, CLOUD_PROVISION))
            cloud_status_queue(status, node, pass->now);
    }
    add_patch(pass, item, "status", status);
    add_patch(pass, item, "spec.status", progress_spec_status(&item->plan.progress, item->object));
}

static int accept_absence(UNUSED Pass *pass, UNUSED void *params, int result, UNUSED const KubeReply *reply,
                          UNUSED Error *err) {
    return result == KUBE_NOT_FOUND ? ACTION_SKIP : result;
}

/* With a NULL upgrade, lifts the cordon. The lock keeps us from claiming one that an operator has just set. */
static void add_cordon(Pass *pass, const Entry *node, const Item *upgrade) {
    const cJSON *body = upgrade
                            ? json_make("{'metadata': {'annotations': {%s: %s}}, 'spec': {'unschedulable': true}}",
                                        CORDON_ANNOTATION, upgrade->entry->uid)
                            : json_make("{'metadata': {'annotations': {%s: null}}, 'spec': {'unschedulable': null}}",
                                        CORDON_ANNOTATION);
    const char *verb = upgrade ? "cordon" : "uncordon";
    KubeRequest request = {
        .verb = KUBE_MERGE_PATCH, .kind = &kind_node, .name = node->name, .body = body, .version = node->version};
    Action *action = pass_write(pass, verb, request);
    action->description = arena_printf("%s node %s", verb, node->name);
    action->finish = accept_absence;
    action->batch = upgrade ? DRAIN_BATCH : UNCORDON_BATCH;
    action->always = !upgrade;
    if (upgrade)
        action->event = (ActionEvent){entry_ref(upgrade->entry), .failure = "CordonFailed"};
}

/* The next pass sees what became of the pod, and why. */
static int accept_refusal(UNUSED Pass *pass, UNUSED void *params, int result, UNUSED const KubeReply *reply,
                          UNUSED Error *err) {
    return result == KUBE_THROTTLED || result == KUBE_NOT_FOUND || result == KUBE_CONFLICT ? ACTION_SKIP : result;
}

static void add_drains(Pass *pass, const Item *item) {
    VEC_EACH(name, &item->plan.cordon) {
        const Entry *node = view_get(pass->view, &node_watch, NULL, *name);
        if (node && !((const Node *)node->record)->unschedulable)
            add_cordon(pass, node, item);
    }
    VEC_EACH(pod, &item->plan.evict) {
        Action *action = pass_write(pass, "evict", eviction_request(pod));
        action->description = arena_printf("evict pod %s/%s", pod->namespace, pod->name);
        action->finish = accept_refusal;
        action->batch = DRAIN_BATCH;
    }
}

static bool has_turn(const Progress *progress, const Entry *node) {
    const NodeProgress *found = progress_find(progress, node->name);
    return found && node_active(found);
}

/* By what was on record when the pass began. Returns whether any is lifted now, or will be by the next pass. */
static bool lift_cordons(Pass *pass, const Item *running) {
    Entries nodes = observe_cordoned(pass->view);
    bool ending = false;
    VEC_EACH(node, &nodes) {
        bool needed = running && has_turn(&running->situation.progress, *node);
        if (!needed)
            add_cordon(pass, *node, NULL);
        ending |= !needed || !has_turn(&running->plan.progress, *node);
    }
    return ending;
}

/* Old upgrades are many and can be large, so they are passed over without being parsed. */
static bool is_settled(const Entry *entry) {
    JsonText object = entry_text(entry), status = scan_member(object, "status");
    const char *phase = scan_string(scan_member(status, "phase"));
    return (text_equal(phase, "Success") || text_equal(phase, "Failed")) &&
           scan_is(scan_path(object, "spec.status.clusterStatus"), phase) &&
           scan_int(scan_member(status, "observedGeneration"), 0) == entry->generation;
}

/* One that has begun, then the oldest. Creation times are whole seconds, so the name decides a tie. */
static int compare_items(const void *a, const void *b) {
    const Item *first = *(Item *const *)a, *second = *(Item *const *)b;
    int order = (second->situation.progress.phase == PHASE_IN_PROGRESS) -
                (first->situation.progress.phase == PHASE_IN_PROGRESS);
    if (order == 0)
        order = (first->entry->created > second->entry->created) - (first->entry->created < second->entry->created);
    return order != 0 ? order : strcmp(first->entry->name, second->entry->name);
}

static Items observe_upgrades(Pass *pass) {
    Entries entries = view_list(pass->view, &upgrade_watch, NULL);
    Items items = {0};
    VEC_EACH(entry, &entries) {
        if ((*entry)->deleted || is_settled(*entry))
            continue;
        Item *item = arena_alloc(sizeof *item);
        item->entry = *entry;
        item->version = (*entry)->version;
        item->object = entry_json(*entry);
        item->upgrade = upgrade_read(item->object);
        item->situation = (Situation){&item->upgrade, progress_read(item->object), .now = pass->now};
        VEC_PUSH(&items, item);
    }
    VEC_SORT(&items, compare_items);
    return items;
}

/* An upgrade that has ended keeps the turn until spec.status says so too, as agents go by that. */
static Item *whose_turn(const Items *items) {
    Item *turn = NULL;
    VEC_EACH(each, items) {
        Item *item = *each;
        if (phase_final(item->situation.progress.phase) && !item->upgrade.fault.reason &&
            text_equal(json_string(item->object, "spec.status.clusterStatus"), "InProgress"))
            return item;
        if (!turn && plan_wants_turn(&item->upgrade, &item->situation.progress))
            turn = item;
    }
    return turn;
}

static int reconcile(Pass *pass, Error *err) {
    const Settings *settings = pass->context;
    Items items = observe_upgrades(pass);
    Item *turn = whose_turn(&items);
    if (turn) {
        int r = observe_turn(pass, settings->own_pod, &turn->situation, err);
        if (r < 0)
            return error_wrap(err, r, "ClusterUpgrade %s", turn->entry->name);
        turn->plan = plan_upgrade(&turn->situation);
        record_progress(pass, turn);
        if (turn->plan.again)
            pass_requeue(pass, (uint64_t)MAX(turn->plan.again - pass->now, 1) * SECOND);
    }
    /* The pods of the next node may need the room on the last one, so its drain waits for the pass that follows. */
    if (!lift_cordons(pass, turn) && turn)
        add_drains(pass, turn);

    VEC_EACH(item, &items) {
        if (*item == turn)
            continue;
        (*item)->situation.ahead = turn ? turn->entry->name : NULL;
        (*item)->plan = plan_upgrade(&(*item)->situation);
        record_progress(pass, *item);
    }
    return 0;
}

static OwnPod find_own_pod(void) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return (OwnPod){text_or(getenv("POD_NAMESPACE"), NULL), arena_strdup(text_or(getenv("POD_NAME"), host))};
}

int controller_setup(Runtime *runtime, const Cloud *cloud, Error *err) {
    static const Trigger triggers[] = {{&upgrade_watch, wake_one_key},
                                       {&node_watch, wake_one_key},
                                       {&component_watch, wake_one_key},
                                       {&report_watch, wake_one_key},
                                       {0}};
    static Settings settings;
    settings = (Settings){cloud, find_own_pod()};
    if (!text_equal(text_or(runtime_options(runtime)->namespace, HOME_NAMESPACE), HOME_NAMESPACE))
        runtime_idle(runtime, "--namespace leaves out " HOME_NAMESPACE ", where upgrades live");
    runtime_add_gate(runtime, home_gate());
    ControllerSpec spec = {.name = "upgrade",
                           .triggers = triggers,
                           .reconcile = reconcile,
                           .context = &settings,
                           .max_backoff = 10 * SECOND};
    int r = runtime_register(runtime, &spec, err);
    return r < 0 || !cloud_has(cloud, CLOUD_PROVISION) ? r : cloud_status_setup(runtime, cloud, err);
}
