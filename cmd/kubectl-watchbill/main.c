/* kubectl watchbill: shows who leads what, and follows rollouts. It reads only Leases and the objects' own status. */
#include "base/log.h"
#include "base/text.h"
#include "commands.h"
#include "output.h"

/* Every object is read before one is changed. The outcome is that of the first that does not end well. */
static Outcome visit_targets(const Session *session) {
    Error err;
    Targets targets = {0};
    if (session_targets(session, &targets, &err) < 0)
        return report_error(&err);
    Outcome first = OUTCOME_DONE;
    VEC_EACH(target, &targets) {
        Outcome outcome = session->options->command->visit(session, target);
        first = first == OUTCOME_DONE ? outcome : first;
    }
    return first;
}

static Outcome run(Strings words) {
    Error err;
    Options options;
    int r = options_read(words, &options, &err);
    if (r >= 0 && options.line.version) {
        say("kubectl-watchbill " WATCHBILL_VERSION);
        return OUTCOME_DONE;
    }
    if (r >= 0 && (options.line.help || options.line.arguments.count == 0)) {
        options_print_help(options.command);
        return OUTCOME_DONE;
    }
    if (r < 0 || options_check(&options, &err) < 0) {
        report_error(&err);
        return OUTCOME_USAGE;
    }
    log_setup("kubectl-watchbill", LOG_TEXT, options.verbosity);
    AUTO(session_close) Session session = {0};
    if (session_open(&session, &options, &err) < 0)
        return report_error(&err);
    return options.command->visit ? visit_targets(&session) : options.command->run(&session);
}

int main(int argc, char **argv) {
    ARENA_SCOPE(arena);
    bool completing = argc > 1 && text_equal(argv[1], "__complete");
    Strings words = {0};
    for (int i = 1 + completing; i < argc; i++)
        VEC_PUSH(&words, argv[i]);
    if (completing) {
        complete(words);
        return OUTCOME_DONE;
    }
    Outcome outcome = run(words);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return outcome;
    complain("error: cannot write the output: %s", strerror(errno));
    return OUTCOME_ERROR;
}
