#include "plan.h"
#include "base/clock.h"
#include "base/text.h"

enum { DRAIN_POLL = 2, SIGNAL_PATIENCE = 10 }; /* seconds */

static void notify(Plan *plan, bool warning, Cause what) {
    VEC_PUSH(&plan->notices, (Notice){warning, what});
}

static void look_again(Plan *plan, int64_t when) {
    plan->again = plan->again ? MIN(plan->again, when) : when;
}

static void enter(NodeProgress *node, NodePhase phase, Cause why, int64_t now) {
    *node = (NodeProgress){node->name, phase, node->control_plane, .since = now, .cause = why};
}

static void fail_node(const Situation *at, Plan *plan, NodeProgress *node, Cause why) {
    enter(node, NODE_FAILED, why, at->now);
    VEC_PUSH(&plan->finished, node->name);
    notify(plan, true, cause("NodeUpgradeFailure", "node %s failed: %s", node->name, why.message));
}

static Cause describe_wait(const Upgrade *upgrade, const Node *node, Report report) {
    const char *behind = node_behind(node, upgrade), *unready = node_unready(node);
    if (behind && report.state == SCRIPT_MISSING)
        return (Cause){report_reason(report.state), report.message};
    if (behind)
        return cause("Upgrading", "%s is not at %s yet", behind, upgrade->target_text);
    if (unready)
        return cause("Upgrading", "%s is not Ready", unready);
    return report.state == SCRIPT_STARTED ? cause("Upgrading", "the script is still running") : (Cause){0};
}

static void signal_node(const Situation *at, Plan *plan, NodeProgress *progress, const Node *node) {
    enter(progress, NODE_UPGRADING, describe_wait(at->upgrade, node, (Report){0}), at->now);
    notify(plan, false, cause("NodeInProgress", "upgrading node %s to %s", node->name, at->upgrade->target_text));
    look_again(plan, at->now + at->upgrade->node_timeout);
}

/* With another control plane node out, this one's turn could cost etcd its quorum. */
static Cause check_peers(const Situation *at, const Node *node) {
    if (node->control_plane && !at->upgrade->force)
        VEC_EACH(other, &at->nodes)
            if (other->control_plane && (other->ready ? node_unready(other) != NULL : other->down) &&
                !text_equal(other->name, node->name))
                return cause("ControlPlaneNotReady", "%s waits, as %s is not Ready on %s; repair it, or set spec.force",
                             node->name, node_unready(other), other->name);
    return (Cause){0};
}

/* Why a node that is being drained cannot be told to start yet. */
static Cause describe_drain(const Situation *at, const Node *node, const NodeDetail *detail) {
    if (at->upgrade->drain && !(node->unschedulable && detail->pods_listed))
        return cause("Draining", "%s", text_or(detail->list_failure, "it is not cordoned yet"));
    return at->upgrade->drain && detail->pods.count > 0 ? drain_explain(&detail->pods) : check_peers(at, node);
}

static void follow_drain(const Situation *at, Plan *plan, NodeProgress *progress, const Node *node,
                         const NodeDetail *detail) {
    Cause why = describe_drain(at, node, detail);
    if (!why.reason) {
        signal_node(at, plan, progress, node);
        return;
    }
    if (at->now >= progress->since + at->upgrade->drain_timeout) {
        fail_node(
            at, plan, progress,
            cause("DrainTimeout", "not drained within %llds: %s", (long long)at->upgrade->drain_timeout, why.message));
        return;
    }
    progress->cause = why;
    look_again(plan, MIN(at->now + DRAIN_POLL, progress->since + at->upgrade->drain_timeout));
}

static void follow_script(const Situation *at, Plan *plan, NodeProgress *progress, const Node *node, Report report) {
    /* A node's time runs only once spec.status has told it to start. */
    if (!progress->published && at->now - progress->since >= MIN(SIGNAL_PATIENCE, at->upgrade->node_timeout))
        progress->since = at->now;
    int64_t deadline = progress->since + at->upgrade->node_timeout;
    bool done = !node_behind(node, at->upgrade) && !node_unready(node), late = at->now >= deadline;
    Cause why = describe_wait(at->upgrade, node, report);
    if (report.state == SCRIPT_FAILED) {
        fail_node(at, plan, progress, (Cause){report_reason(report.state), report.message});
    } else if (done && (late || report.state != SCRIPT_STARTED)) {
        enter(progress, NODE_SUCCESS, (Cause){0}, at->now);
        VEC_PUSH(&plan->finished, node->name);
        notify(plan, false, cause("NodeUpgradeSuccess", "node %s is at %s", node->name, node->version));
    } else if (late) {
        fail_node(at, plan, progress,
                  cause("Timeout", "not done within %llds: %s", (long long)at->upgrade->node_timeout, why.message));
    } else {
        progress->cause = why;
        look_again(plan, deadline);
    }
}

static const NodeDetail *detail_of(const Situation *at, const char *name) {
    static const NodeDetail nothing;
    VEC_EACH(detail, &at->details)
        if (text_equal(detail->name, name))
            return detail;
    return &nothing;
}

static void follow_node(const Situation *at, Plan *plan, NodeProgress *progress) {
    const Node *node = nodes_find(&at->nodes, progress->name);
    progress->control_plane |= node && node->control_plane;
    if (!node_active(progress))
        return;
    if (!progress->since)
        progress->since = at->now;
    Cause deleted = {"NodeDeleted", "the Node was deleted during its turn"};
    if (!node && progress->control_plane) { /* etcd may have lost a member, so the next one could cost the quorum */
        fail_node(at, plan, progress, deleted);
    } else if (!node) {
        enter(progress, NODE_DELETED, deleted, at->now);
        notify(plan, true, cause(deleted.reason, "node %s was deleted during its turn", progress->name));
    } else if (progress->phase == NODE_DRAINING) {
        follow_drain(at, plan, progress, node, detail_of(at, node->name));
    } else {
        follow_script(at, plan, progress, node, detail_of(at, node->name)->report);
    }
}

typedef struct Tally {
    int64_t active, upgraded, failed;
    bool control_plane_active;
    const NodeProgress *first_failed, *failed_control_plane;
    const NodeProgress *telling; /* the active node that the status speaks of */
} Tally;

static bool is_stuck(const NodeProgress *node) {
    return text_equal(node->cause.reason, "DrainBlocked") || report_state(node->cause.reason) == SCRIPT_MISSING;
}

static Tally count_nodes(const Progress *progress) {
    Tally tally = {0};
    VEC_EACH(node, &progress->nodes) {
        tally.upgraded += node->phase == NODE_SUCCESS;
        if (node_active(node)) {
            tally.active++;
            tally.control_plane_active |= node->control_plane;
            if (!tally.telling || (is_stuck(node) && !is_stuck(tally.telling)))
                tally.telling = node;
        } else if (node->phase == NODE_FAILED) {
            if (tally.failed++ == 0)
                tally.first_failed = node;
            if (node->control_plane)
                tally.failed_control_plane = node;
        }
    }
    return tally;
}

static const char *describe_failure(const NodeProgress *node) {
    return arena_printf("%s failed%s%s", node->name, node->cause.message ? ": " : "", text_or(node->cause.message, ""));
}

static Cause reason_to_halt(const Upgrade *upgrade, const Tally *tally) {
    if (tally->failed_control_plane)
        return cause("ControlPlaneFailed", "halted, as control plane node %s",
                     describe_failure(tally->failed_control_plane));
    if (tally->first_failed && tally->failed > upgrade->max_failed_workers)
        return cause("TooManyFailures", "halted, as more than %lld workers failed; node %s",
                     (long long)upgrade->max_failed_workers, describe_failure(tally->first_failed));
    return (Cause){0};
}

/* The nodes yet to start, in their order. A Node that came back under a deleted one's name is among them. */
static Nodes waiting_nodes(const Situation *at, const Progress *progress) {
    Nodes waiting = {0};
    for (int control_plane = 1; control_plane >= 0; control_plane--)
        VEC_EACH(node, &at->nodes) {
            if (node->control_plane != control_plane)
                continue;
            const NodeProgress *known = progress_find(progress, node->name);
            if ((!known || known->phase == NODE_DELETED) && node_selected(node, at->upgrade) &&
                node_behind(node, at->upgrade))
                VEC_PUSH(&waiting, *node);
        }
    return waiting;
}

static Cause paused(void) {
    return (Cause){"Paused", "no node starts while spec.paused is true"};
}

static Cause reason_to_hold(const Situation *at, Plan *plan, const Node *next) {
    if (at->upgrade->bad_setting.reason)
        return at->upgrade->bad_setting;
    if (at->upgrade->paused)
        return paused();
    int64_t opens = window_next(&at->upgrade->window, at->now);
    if (opens > at->now) {
        look_again(plan, opens);
        return cause("OutsideWindow", "the next node starts at %s", time_format(opens));
    }
    return check_peers(at, next);
}

static void start_node(const Situation *at, Plan *plan, const Node *node) {
    NodeProgress started = {.name = node->name, .control_plane = node->control_plane};
    if (at->upgrade->drain) {
        enter(&started, NODE_DRAINING, cause("Draining", "it is not cordoned yet"), at->now);
        notify(plan, false, cause("NodeDraining", "draining node %s", node->name));
        look_again(plan, at->now + DRAIN_POLL);
    } else {
        signal_node(at, plan, &started, node);
    }
    NodeProgress *deleted = progress_find(&plan->progress, node->name);
    if (deleted)
        *deleted = started;
    else
        VEC_PUSH(&plan->progress.nodes, started);
    progress_sort(&plan->progress);
    plan->progress.phase = PHASE_IN_PROGRESS;
    plan->progress.waiting--;
}

/* A control plane node has the cluster to itself. */
static void start_nodes(const Situation *at, Plan *plan, const Nodes *waiting, Tally tally) {
    VEC_EACH(node, waiting) {
        if (tally.control_plane_active || tally.active >= (node->control_plane ? 1 : at->upgrade->worker_concurrency))
            return;
        start_node(at, plan, node);
        tally.active++;
        tally.control_plane_active = node->control_plane;
    }
}

/* Nodes that were not told to start are left as if their turn had never come. */
static void abandon_drains(Progress *progress) {
    size_t kept = 0;
    VEC_EACH(node, &progress->nodes)
        if (node->phase != NODE_DRAINING)
            progress->nodes.items[kept++] = *node;
    progress->nodes.count = kept;
}

static void close_nodes(Progress *progress, int64_t now) {
    abandon_drains(progress);
    VEC_EACH(node, &progress->nodes)
        if (node_active(node))
            enter(node, NODE_FAILED, (Cause){"Abandoned", "the upgrade ended during its turn"}, now);
}

static void finish(Plan *plan, Phase phase, Cause why) {
    plan->progress.phase = phase;
    plan->progress.cause = why;
    plan->again = 0;
    const char *reason = plan->progress.accepted ? "ClusterUpgradeComplete" : "Ignore";
    notify(plan, phase == PHASE_FAILED, (Cause){reason, why.message});
}

static void conclude(const Situation *at, Plan *plan, const Tally *tally) {
    if (tally->first_failed)
        finish(plan, PHASE_FAILED,
               cause("NodesFailed", "%lld upgraded and %lld failed; node %s", (long long)tally->upgraded,
                     (long long)tally->failed, describe_failure(tally->first_failed)));
    else
        finish(plan, PHASE_SUCCESS, cause("Upgraded", "every selected node is at %s", at->upgrade->target_text));
}

static void plan_drains(const Situation *at, Plan *plan) {
    VEC_EACH(progress, &plan->progress.nodes) {
        const Node *node = progress->phase == NODE_DRAINING ? nodes_find(&at->nodes, progress->name) : NULL;
        if (!node)
            continue;
        if (!node->unschedulable) {
            VEC_PUSH(&plan->cordon, node->name);
            continue;
        }
        VEC_EACH(pod, &detail_of(at, node->name)->pods)
            if (!pod->terminating && !pod->refusal)
                VEC_PUSH(&plan->evict, *pod);
    }
}

static void advance(const Situation *at, Plan *plan) {
    Progress *progress = &plan->progress;
    VEC_EACH(node, &progress->nodes)
        follow_node(at, plan, node);
    Tally tally = count_nodes(progress);
    Cause halt = reason_to_halt(at->upgrade, &tally), hold = {0};
    if (halt.reason)
        abandon_drains(progress);
    Nodes waiting = waiting_nodes(at, progress);
    progress->waiting = (int64_t)waiting.count;
    if (!halt.reason) {
        hold = waiting.count ? reason_to_hold(at, plan, waiting.items) : at->upgrade->bad_setting;
        if (!hold.reason)
            start_nodes(at, plan, &waiting, tally);
    }

    tally = count_nodes(progress);
    progress->advancing = tally.telling;
    if (tally.telling)
        progress->cause = cause(text_or(tally.telling->cause.reason, "Upgrading"), "node %s: %s", tally.telling->name,
                                text_or(tally.telling->cause.message, "started"));
    else if (halt.reason)
        finish(plan, PHASE_FAILED, halt);
    else if (hold.reason)
        progress->cause = hold;
    else
        conclude(at, plan, &tally);
    plan_drains(at, plan);
}

static Cause reason_to_refuse(const Upgrade *upgrade, const Progress *progress) {
    return upgrade->fault.reason || progress->phase != PHASE_PENDING ? upgrade->fault : upgrade->bad_setting;
}

bool plan_wants_turn(const Upgrade *upgrade, const Progress *progress) {
    return !phase_final(progress->phase) && !reason_to_refuse(upgrade, progress).reason &&
           !(upgrade->paused && progress->phase == PHASE_PENDING);
}

Plan plan_upgrade(const Situation *at) {
    Plan plan = {.progress = at->progress};
    Progress *progress = &plan.progress;
    progress->nodes.items = NULL;
    progress->nodes.count = progress->nodes.capacity = 0;
    VEC_EACH(node, &at->progress.nodes)
        VEC_PUSH(&progress->nodes, *node);
    if (phase_final(progress->phase)) {
        close_nodes(progress, at->now);
        return plan;
    }

    bool wants_turn = plan_wants_turn(at->upgrade, progress);
    Cause refusal = reason_to_refuse(at->upgrade, progress);
    if (wants_turn && !at->ahead && progress->phase == PHASE_PENDING)
        refusal = fleet_objection(&at->nodes, at->upgrade, at->server_version);
    if (refusal.reason) {
        progress->accepted = false;
        close_nodes(progress, at->now);
        finish(&plan, PHASE_FAILED, refusal);
    } else if (!wants_turn) {
        progress->cause = paused();
    } else if (at->ahead) {
        progress->cause = cause("Queued", "upgrade %s goes first", at->ahead);
    } else {
        if (!progress->accepted)
            notify(&plan, false, cause("Accepted", "upgrading to %s", at->upgrade->target_text));
        progress->accepted = true;
        advance(at, &plan);
    }
    return plan;
}
