#include "plugin/prune.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "plugin/prune_plan.h"
#include "termination/spared.h"

#define PRUNE_POLL (500 * MSEC)
enum { FIRST_BATCH = 1 << 30 }; /* above those of the applies */

typedef struct Candidate {
    Record *record;
    const Kind *kind; /* NULL if the server no longer has it */
    Live live;
    Verdict verdict;
} Candidate;

typedef VEC(Candidate) Candidates;

/* The recorded version may no longer be served while the object lives on in another. */
static int find_kind(const Work *work, const Record *record, const Kind **out, Error *err) {
    discovery_forget(work->discovery, record->api_version);
    int r = discovery_kind(work->discovery, record->api_version, record->kind, out, err);
    if (r == KUBE_NOT_SERVED) {
        const char *preferred;
        r = discovery_preferred_version(work->discovery, api_group(record->api_version), &preferred, err);
        if (r >= 0)
            r = discovery_kind(work->discovery, preferred, record->kind, out, err);
    }
    return r == KUBE_NOT_SERVED ? 0 : r;
}

static int observe(Work *work, Candidates *candidates, Error *err) {
    Probes probes = {0};
    const Candidate *previous = NULL;
    VEC_EACH(candidate, candidates) {
        const Record *record = candidate->record;
        bool same_kind = previous && text_equal(previous->record->kind, record->kind) &&
                         text_equal(previous->record->api_version, record->api_version);
        candidate->kind = same_kind ? previous->kind : NULL;
        int r = same_kind ? 0 : find_kind(work, record, &candidate->kind, err);
        if (r < 0)
            return r;
        previous = candidate;
        if (candidate->kind && candidate->kind->namespaced == (record->namespace != NULL))
            VEC_PUSH(&probes, (Probe){candidate->kind, record->namespace, record->name,
                                      kind_is(&kind_crd, record->api_version, record->kind), &candidate->live});
    }
    return live_read(work->pass->kube, &probes, &work->marks, err);
}

/* What this and the other plugins want. `undecided` is one that cannot say yet, or NULL. */
static int gather_needs(const Work *work, Needs *needs, const char **undecided, Error *err) {
    View *view = work->pass->view;
    *needs = (Needs){0};
    *undecided = NULL;
    needs_add(needs, &work->inventory);
    Entries plugins = work->terminating ? (Entries){0} : view_list(view, WATCH_PLUGINS, HOME_NAMESPACE);
    entries_sort_by_name(&plugins);
    VEC_EACH(plugin, &plugins) {
        const char *name = (*plugin)->name;
        if ((*plugin)->deleted || (work->entry && text_equal(name, work->pass->name)))
            continue;
        Inventory other;
        int r = inventory_of(view_get(view, &watch_inventories, HOME_NAMESPACE, inventory_name(name)), &other, err);
        if (r < 0)
            return r;
        if (text_equal(name, work->pass->name) || plugin_is_undecided(entry_json(*plugin), &other))
            *undecided = name;
        needs_add(needs, &other);
    }
    needs_finish(needs);
    return 0;
}

static int spare_for_termination(const Work *work, Candidate *candidate, Error *err) {
    const Record *record = candidate->record;
    int spared = group_is_spared(api_group(record->api_version)) ||
                 (kind_is(&kind_crd, record->api_version, record->kind) && crd_is_spared(record->name));
    if (kind_is(&kind_namespace, record->api_version, record->kind))
        spared = namespace_is_spared(work->pass->kube, record->name, err);
    if (spared > 0)
        candidate->verdict = PRUNE_FORGET;
    return MIN(spared, 0);
}

/* Returns how many are to be deleted. */
static int judge(const Work *work, Candidates *candidates, const char **undecided, Error *err) {
    Needs needs;
    int r = gather_needs(work, &needs, undecided, err), doomed = 0;
    for (size_t i = 0; r >= 0 && i < candidates->count; i++) {
        Candidate *candidate = &candidates->items[i];
        candidate->verdict = prune_verdict(candidate->record, &candidate->live, &needs, work->pass->now);
        if (candidate->verdict == PRUNE_DELETE && work->terminating)
            r = spare_for_termination(work, candidate, err);
        doomed += candidate->verdict == PRUNE_DELETE;
    }
    return r < 0 ? r : doomed;
}

static int finish_delete(Pass *pass, void *params, int result, UNUSED const KubeReply *reply, Error *err) {
    Candidate *candidate = params;
    work_explain(result, err);
    if (result == 0)
        log_info("plugin %s: deleted %s", pass->name, candidate->record->key);
    return result;
}

static int compare_stages_downwards(const void *a, const void *b) {
    const Record *first = ((const Candidate *)a)->record, *second = ((const Candidate *)b)->record;
    return first->stage != second->stage ? (first->stage > second->stage ? -1 : 1) : strcmp(first->key, second->key);
}

/* A record is forgotten by the next pass, which sees that its object has gone. Returns the last one that it waits for.
 */
static const Record *add_deletions(Work *work, Candidates *candidates) {
    const Record *last = NULL;
    bool lingers = false;
    VEC_SORT(candidates, compare_stages_downwards);
    VEC_EACH(candidate, candidates) {
        const Record *record = candidate->record;
        if (candidate->verdict != PRUNE_DELETE && candidate->verdict != PRUNE_AWAIT)
            continue;
        if (lingers && record->stage != last->stage)
            break;
        last = record;
        lingers |= candidate->live.has_finalizers;
        if (candidate->verdict == PRUNE_AWAIT)
            continue;
        KubeRequest request = {KUBE_DELETE,
                               candidate->kind,
                               record->namespace,
                               record->name,
                               .uid = text_or(candidate->live.uid, NULL),
                               .metadata_only = true};
        work_add(work, (Action){"prune", .params = candidate, .request = &request, .finish = finish_delete,
                                .batch = FIRST_BATCH + record->stage});
        work->again = true;
    }
    return last;
}

int prune_ask_source(const Work *work, Error *err) {
    if (work->terminating)
        return 0;
    Pass *pass = work->pass;
    const Source *source = &work->settings->source;
    Listing listing;
    if (source->list(source, pass->http, &sync_kinds[SYNC_PLUGINS], &listing, err) < 0)
        return error_wrap(err, -EAGAIN, "waiting for the source");
    if (listing.problems.count > 0)
        return error_set(err, -EAGAIN, "waiting for the source to be corrected: %s", listing.problems.items[0]);
    VEC_EACH(item, &listing.items) {
        if (plugin_mirrors(entry_json(view_get(pass->view, WATCH_PLUGINS, HOME_NAMESPACE, item->id)), item))
            continue;
        pass_wake(pass, "sync", NULL, kind_plugin.plural);
        return error_set(err, -EAGAIN, "waiting for the sync of the Plugin %s, which the source has", item->id);
    }
    return 0;
}

/* The wait is in `err`. A Plugin shows it in its status; a removal has only the log. */
static int postpone(Work *work, const Error *err) {
    if (!work->entry)
        return -EAGAIN;
    work_say(work, "Pruning", "%s", err->text);
    work_poll(work, PRUNE_POLL);
    return 1;
}

int prune_advance(Work *work, Error *err) {
    Candidates candidates = {0};
    VEC_EACH(record, &work->inventory.records)
        if ((*record)->dropped)
            VEC_PUSH(&candidates, (Candidate){*record});
    if (candidates.count == 0)
        return 0;

    const char *undecided = NULL;
    int r = observe(work, &candidates, err);
    if (r >= 0)
        r = judge(work, &candidates, &undecided, err);
    if (r > 0 && !undecided) { /* the caches may not show yet that another plugin has taken an object over */
        if (prune_ask_source(work, err) < 0)
            return postpone(work, err);
        view_bypass_cache(work->pass->view, WATCH_PLUGINS);
        view_bypass_cache(work->pass->view, &watch_inventories);
        r = judge(work, &candidates, &undecided, err);
    }
    if (r < 0)
        return r;
    if (r > 0 && undecided) {
        error_write(err, -EAGAIN, "waiting to learn which objects the Plugin %s wants; see its status", undecided);
        return postpone(work, err);
    }

    VEC_EACH(candidate, &candidates)
        candidate->record->forgotten =
            candidate->verdict == PRUNE_FORGET || (candidate->verdict == PRUNE_HOLD && !work->entry);
    const Record *awaited = add_deletions(work, &candidates);
    if (!awaited)
        return 0;
    work_say(work, "Pruning", "waiting for %s to go", awaited->key);
    pass_requeue(work->pass, PRUNE_POLL);
    return 1;
}
