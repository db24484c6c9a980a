#include "faults/harness/strike.h"

#include "support/internal/upstream.h"
#include <stdatomic.h>

typedef enum Stage {
    STAGE_ARMED,
    STAGE_WRITE_WAITS, /* the proxy holds it, for the run's thread */
    STAGE_STRUCK,      /* something is still held back */
    STAGE_OVER,
    STAGE_MISSED,
} Stage;

struct Strike {
    const Case *item;
    Replicas *replicas;
    Journal *journal;
    const char *watch; /* a pattern for its path */
    _Atomic Stage stage;
    Rule *rule;
    const Exchange *write;
    atomic_bool landed;
    int matches;
    atomic_int writes_since;
};

void strike_add_flags(const Case *item, Strings *args) {
    /* A write times out with its grant, so a short Lease also saves half a minute there. */
    static const char *const short_lease[] = {SHORT_LEASE};
    if (item->fault == FAULT_FREEZE || item->fault == FAULT_TIMEOUT)
        ARRAY_EACH(flag, short_lease)
            VEC_PUSH(args, *flag);
    else
        VEC_PUSH(args, NO_ELECTION);
    if (item->fault == FAULT_SILENCE)
        VEC_PUSH(args, "--watch-timeout=1s");
}

static bool is_chosen(const Exchange *request, void *context) {
    Strike *strike = context;
    const Subject *subject = strike->replicas->subject;
    const char *title = strike->item->other ? subject->other_write(request) : write_title(subject, request);
    if (title && strike->stage != STAGE_ARMED)
        strike->writes_since++;
    return strike->stage == STAGE_ARMED && title && text_equal(title, strike->item->write) &&
           ++strike->matches == strike->item->nth;
}

static void hand_over(const Exchange *request, void *context) {
    Strike *strike = context;
    strike->write = request;
    if (!atomic_compare_exchange_strong(&strike->stage, &(Stage){STAGE_ARMED}, STAGE_WRITE_WAITS))
        return;
    journal_wake(strike->journal);
    while (strike->stage == STAGE_WRITE_WAITS)
        usleep(MSEC);
}

static void note_landing(UNUSED const Exchange *request, void *context) {
    ((Strike *)context)->landed = true;
}

Strike *strike_arm(const Case *item, Replicas *replicas, Journal *journal) {
    static const Fault faults[FAULT_TYPES] = {
        [FAULT_KILL_BEFORE] = {.drop = true},
        [FAULT_KILL_AFTER] = {.after = hand_over, .lose_reply = true},
        [FAULT_409] = {.status = 409},
        [FAULT_429] = {.status = 429},
        [FAULT_500] = {.status = 500},
        [FAULT_TIMEOUT] = {.hang = true},
        [FAULT_LATE] = {.status = 504}, /* send_again makes it land */
        [FAULT_LOST_REPLY] = {.lose_reply = true},
        [FAULT_FREEZE] = {.hold = true, .after = note_landing},
    };
    Strike *strike = arena_alloc(sizeof *strike);
    *strike = (Strike){item, replicas, journal, arena_printf("*/%s", text_or(item->resource, ""))};
    Fault fault = faults[item->fault];
    fault.method = "WRITE";
    fault.when = is_chosen;
    fault.before = item->fault == FAULT_KILL_AFTER ? NULL : hand_over;
    fault.context = strike;
    if (item->write)
        strike->rule = proxy_add(item->other ? replicas->launch.other : replicas->launch.proxy, fault);
    return strike;
}

bool strike_has_hit(const Strike *strike) {
    return strike->stage == STAGE_STRUCK || strike->stage == STAGE_OVER;
}

static void hit(Strike *strike) {
    Proxy *proxy = strike->replicas->launch.proxy;
    FaultType fault = strike->item->fault;
    trace("FAULT %s", strike->item->name);
    if (fault == FAULT_KILL_BEFORE || fault == FAULT_KILL_AFTER)
        replicas_crash(strike->replicas);
    else if (fault == FAULT_FREEZE)
        replicas_freeze(strike->replicas);
    else if (fault == FAULT_SILENCE)
        proxy_silence_watches(proxy, strike->watch);
    else if (fault == FAULT_LAG || fault == FAULT_RELIST)
        proxy_lag_watches(proxy, strike->watch, NEVER);
    bool holds_back = fault == FAULT_LATE || fault == FAULT_FREEZE || fault == FAULT_LAG || fault == FAULT_RELIST;
    strike->stage = holds_back ? STAGE_STRUCK : STAGE_OVER;
}

static void send_again(const Strike *strike) {
    Upstream *upstream = upstream_open(strike->write, cluster_server(), cluster_path("pki/ca.crt"));
    while (!upstream->ended)
        upstream_pump(upstream);
    if (upstream->broken)
        test_fail("the late write did not reach the server");
    trace("FAULT the write lands, and gets %d", upstream->status);
    upstream_close(upstream);
}

static bool let_go(Strike *strike) {
    if (strike->stage != STAGE_STRUCK)
        return false;
    Proxy *proxy = strike->replicas->launch.proxy;
    FaultType fault = strike->item->fault;
    trace("FAULT ends");
    if (fault == FAULT_LATE)
        send_again(strike);
    if (fault == FAULT_FREEZE) {
        proxy_lift(strike->rule);
        EVENTUALLY(strike->landed, "the frozen leader's write did not reach the server");
        replicas_wake(strike->replicas);
    }
    if (fault == FAULT_RELIST)
        proxy_fail_watches(proxy, strike->watch, 410);
    if (fault == FAULT_LAG || fault == FAULT_RELIST)
        proxy_lag_watches(proxy, strike->watch, 0);
    strike->stage = STAGE_OVER;
    return true;
}

void strike_before_step(Strike *strike, const Step *step) {
    if (text_equal(strike->item->step, step->name))
        hit(strike);
}

bool strike_tend(Strike *strike) {
    if (strike->stage == STAGE_WRITE_WAITS) {
        hit(strike);
        return true;
    }
    bool halfway = strike->writes_since > 1 + strike->item->writes_left / 2;
    return strike->item->fault == FAULT_LATE && halfway && let_go(strike);
}

bool strike_at_rest(Strike *strike) {
    return strike->item->fault >= FAULT_LAG && let_go(strike);
}

bool strike_at_end(Strike *strike) {
    atomic_compare_exchange_strong(&strike->stage, &(Stage){STAGE_ARMED}, STAGE_MISSED);
    return strike_tend(strike) || let_go(strike);
}
