/* A pass plans from the caches. If that plan makes a move or new keys, it is thrown away and made again from the
 * server's own objects, so a lagging watch can delay those but never cause them. */
#include "controller.h"

#include "act/act.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "expiry.h"
#include "observe/observe.h"
#include "observe/records.h"
#include "plan/secrets.h"

#define FIRST_LOOK_GAP (100 * MSEC)

static bool is_served(const World *world) {
    return world->cluster && !world->paused && !is_deleting(world->control_plane) &&
           has_finalizer(world->control_plane, CONTROL_PLANE_FINALIZER);
}

static int decide(Pass *pass, bool fresh, Session **out, Error *err) {
    Session *session = *out =
        arena_copy(&(Session){.pass = pass, .kcpd = pass->context, .fresh = fresh}, sizeof *session);
    World *world = &session->world;
    int r = observe_management(session, err);
    if (r < 0 || !world->control_plane)
        return r;
    if (is_served(world)) {
        expiry_publish(world);
        observe_workload(session);
    }
    world_assess(world);
    if (is_served(world))
        world->certificate_problem = secrets_problem(world);
    session->plan = plan_make(world);
    return 0;
}

static bool needs_fresh_look(const Session *session) {
    Move move = session->plan.move;
    return is_served(&session->world) && (move != MOVE_NONE || secrets_need_keys(&session->world));
}

static bool all_checks_pass(const World *world) {
    VEC_EACH(machine, &world->machines)
        ARRAY_EACH(check, (*machine)->checks)
            if (check->type && check->status != TRUTH_TRUE)
                return false;
    return true;
}

static void schedule(const Session *session) {
    const Plan *plan = &session->plan;
    uint64_t interval = session->kcpd->health_interval;
    if (plan->settled && all_checks_pass(&session->world)) /* with a spread, so that all do not come due at once */
        pass_requeue(session->pass, interval - random_below(interval / 4));
    else
        pass_requeue(session->pass, MIN(interval, session->kcpd->retry_interval));
    if (plan->wake_at && plan->wake_at - session->pass->now <= DAY_SECONDS + (int64_t)(interval / SECOND))
        pass_requeue(session->pass, (uint64_t)MAX(plan->wake_at - clock_wall(), 0) * SECOND);
}

static void log_unknown_domains(const World *world) {
    VEC_EACH(machine, &world->machines)
        if ((*machine)->failure_domain && !strings_contain(&world->domains, (*machine)->failure_domain))
            log_info("%s/%s: the Machine %s is in the unknown failure domain %s", world->namespace, world->name,
                     (*machine)->name, (*machine)->failure_domain);
}

static void serve(Session *session) {
    Move move = session->plan.move;
    if (move == MOVE_DELETE || move == MOVE_CREATE_JOINING)
        log_unknown_domains(&session->world);
    act_machine_conditions(session);
    const char *problem = act_prepare_workload(session);
    if (!problem)
        act_move(session);
    act_upkeep(session);
    act_status(session, problem ? problem : act_update_workload(session));
    schedule(session);
}

/* Each look at a workload cluster holds a thread and its connections. So a new leader spreads its first looks at the
 * settled ones over some time, or its memory would peak with their number. */
static void spread_first_looks(Controller *controller, View *view) {
    Kcpd *kcpd = controller_context(controller);
    kcpd->first_looks_span =
        MIN(view_list(view, &control_planes_watch, NULL).count * FIRST_LOOK_GAP, kcpd->health_interval / 2);
    kcpd->first_looks_from = clock_now();
}

static bool waits_for_first_look(Pass *pass, const Entry *entry) {
    const Kcpd *kcpd = pass->context;
    uint64_t due = kcpd->first_looks_from + hash_text(entry->uid) % (kcpd->first_looks_span + 1), now = clock_now();
    if (now >= due || !((const Record *)entry->record)->settled)
        return false;
    pass_requeue(pass, due - now);
    return true;
}

static int reconcile_control_plane(Pass *pass, Error *err) {
    const Entry *entry = view_get(pass->view, &control_planes_watch, pass->namespace, pass->name);
    if (!entry || entry->deleted) {
        expiry_forget(pass->namespace, pass->name);
        return 0;
    }
    if (waits_for_first_look(pass, entry))
        return 0;
    Session *session;
    int r = decide(pass, false, &session, err);
    if (r >= 0 && needs_fresh_look(session))
        r = decide(pass, true, &session, err);
    if (r < 0 || !session->world.control_plane || is_deleting(session->world.control_plane))
        return r;
    if (is_served(&session->world))
        serve(session);
    else if (session->plan.move == MOVE_ADD_FINALIZER)
        act_move(session);
    else
        act_status(session, NULL);
    return 0;
}

/* A create that landed after its control plane was gone leaves a Machine that the garbage collector deletes, and whose
 * hook nobody would release. It has no Node, so it has no part in any etcd. */
static int release_latecomers(Pass *pass, Error *err) {
    Session session = {.pass = pass};
    Entries entries = view_list(pass->view, &machines_watch, pass->namespace);
    VEC_EACH(entry, &entries) {
        const Owner *owner = &(*entry)->owner;
        if (!(*entry)->deleted || !text_equal(owner->kind, kind_control_plane.name) ||
            !text_equal(owner->name, pass->name))
            continue;
        const Machine *machine = machine_read(record_object(*entry));
        cJSON *control_plane;
        int r = fetch_optional(
            pass->kube, &(KubeRequest){.kind = &kind_control_plane, .namespace = pass->namespace, .name = pass->name},
            &control_plane, err);
        if (r < 0)
            return r;
        if (!control_plane && !machine->node && machine_has_hook(machine))
            pass_add(pass,
                     write_action("release-hook", write_to(&session, KUBE_MERGE_PATCH, &kind_machine, machine->object,
                                                           annotation_patch(ANNOTATION_HOOK, NULL))));
    }
    return 0;
}

static int reconcile_deletion(Pass *pass, Error *err) {
    const Entry *entry = view_get(pass->view, &control_planes_watch, pass->namespace, pass->name);
    if (!entry)
        return release_latecomers(pass, err);
    if (!entry->deleted)
        return 0;
    Session *session;
    int r = decide(pass, true, &session, err);
    if (r < 0 || !session->world.control_plane || !is_deleting(session->world.control_plane))
        return r;
    if (session->plan.move == MOVE_REMOVE_FINALIZER) {
        act_status(session, NULL);
        act_move(session);
    } else {
        act_move(session);
        act_status(session, NULL);
    }
    pass_requeue(pass, session->kcpd->retry_interval);
    return 0;
}

static void wake_unless_status(const Change *change) {
    if (!change->before || !change->after ||
        ((const Record *)change->before->record)->shape != ((const Record *)change->after->record)->shape)
        wake_self(change);
}

static void wake_for_cluster(const Change *change) {
    const char *cluster = ((const Record *)change->entry->record)->cluster;
    Entries entries = view_list(change->view, &control_planes_watch, change->entry->namespace);
    VEC_EACH(entry, &entries)
        if (cluster && text_equal(((const Record *)(*entry)->record)->cluster, cluster))
            controller_wake(change->controller, (*entry)->namespace, (*entry)->name);
}

/* A refused Machine has its config made and deleted at each try, which must not cut the back-off short. */
static void wake_for_config(const Change *change) {
    if (change->entry->owner.uid)
        wake_for_cluster(change);
}

static void forget_shards(void *context, ShardSet lost) {
    expiry_forget_shards(lost, ((const Kcpd *)context)->shards);
}

const ControllerSpec control_plane_controller = {
    .name = "kubeadmcontrolplane",
    .triggers = (const Trigger[]){{&control_planes_watch, wake_unless_status},
                                  {&clusters_watch, wake_for_cluster},
                                  {&machines_watch, wake_for_cluster},
                                  {&configs_watch, wake_for_config},
                                  {&secrets_watch, wake_for_cluster},
                                  {0}},
    .reconcile = reconcile_control_plane,
    .started = spread_first_looks,
    .stopped = forget_shards,
    .max_backoff = 30 * SECOND,
};

const ControllerSpec deletion_controller = {
    .name = "kubeadmcontrolplane-deletion",
    .triggers = (const Trigger[]){{&control_planes_watch, wake_unless_status},
                                  {&clusters_watch, wake_for_cluster},
                                  {&machines_watch, .owner = &kind_control_plane},
                                  {0}},
    .reconcile = reconcile_deletion,
    .max_backoff = 30 * SECOND,
};
