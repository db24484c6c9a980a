/* The agent's decisions and formats. */
#include "agent/handover.h"
#include "agent/keys.h"
#include "agent/script.h"
#include "samples.h"

PLAIN_SUITE(agent);

Test(agent, a_node_has_its_turn_only_while_it_is_in_progress) {
    static const struct {
        const char *object;
        bool turn;
    } rows[] = {
        {"{spec: {status: {currentNode: a.b, nodeStatuses: {a.b: InProgress}}}}", true},
        {"{spec: {status: {currentNode: a.b, nodeStatuses: {a.b: Success}}}}", false},
        {"{spec: {status: {currentNode: a.b, nodeStatuses: null}}}", false},
        {"{spec: {status: {clusterStatus: Failed, currentNode: a.b, nodeStatuses: {a.b: InProgress}}}}", false},
        {"{spec: {status: {currentNode: z, nodeStatuses: {a.b: InProgress}}}}", false},
        {"{spec: {status: {currentNode: z, nodeStatuses: {a.b: InProgress}}}, status: {nodes: {a.b: {phase: "
         "InProgress}}}}",
         true},
        {"{metadata: {deletionTimestamp: x}, spec: {status: {currentNode: a.b, nodeStatuses: {a.b: InProgress}}}}",
         false},
    };
    ARRAY_EACH(row, rows) {
        const char *text = json_print(yaml("%s", row->object));
        cr_expect_eq(handover_is_turn((JsonText){text, strlen(text)}, "a.b"), row->turn, "%s", row->object);
    }
}

Test(agent, what_a_crash_left_is_completed_and_nothing_is_done_twice) {
    static const struct {
        const char *why;
        HostFiles files;
        bool seen_trigger;
        const char *steps;
    } rows[] = {
        {"a fresh host", {0}, false, "install trigger "},
        {"another upgrade's trigger", {.trigger_exists = true}, false, "withdraw install trigger "},
        {"only the environment", {.script_owner = "u1"}, false, "install trigger "},
        {"between the two writes", {.script_exists = true, .script_owner = "u1"}, false, "trigger "},
        {"complete", {true, true, true, "u1"}, false, ""},
        {"the original agent's", {true, true, true}, false, ""},
        {"the host took the trigger", {.script_exists = true, .script_owner = "u1"}, true, ""},
        {"an earlier upgrade had this id", {true, true, true, "u0"}, false, "withdraw install trigger "},
        {"it ran, and the script is gone", {.run_started = true}, false, ""},
    };
    Upgrade upgrade = upgrade_read(sample_object(""));
    ARRAY_EACH(row, rows) {
        HandoverPlan plan = handover_plan(&upgrade, &row->files, row->seen_trigger);
        cr_expect_str_eq(arena_printf("%s%s%s", plan.withdraw ? "withdraw " : "", plan.install ? "install " : "",
                                      plan.trigger ? "trigger " : ""),
                         row->steps, "%s", row->why);
    }
    cr_expect(handover_plan(NULL, &(HostFiles){.trigger_exists = true}, false).withdraw);
}

Test(agent, a_script_is_taken_from_the_named_or_the_only_key) {
    static const struct {
        const char *config_map, *key, *script;
    } rows[] = {
        {"{data: {a: \"\\uFEFFone\\r\\ntwo\\r\\n\"}}", NULL, "one\ntwo\n"},
        {"{data: {a: one, b: two}}", "b", "two"},
        {"{binaryData: {a: b25lDQo=}}", NULL, "one\r\n"},
        {"{data: {a: one, b: two}}", NULL, NULL},
        {"{data: {a: one}}", "b", NULL},
        {"{data: {a: ''}}", NULL, NULL},
        {"{}", NULL, NULL},
    };
    ARRAY_EACH(row, rows) {
        Script script;
        int r = script_from_config_map(yaml("%s", row->config_map), row->key, &script, NULL);
        cr_expect(row->script ? r == 0 && text_equal(script.bytes, row->script) : r < 0, "%s", row->config_map);
    }
}

Test(agent, a_user_cannot_add_a_line_an_option_or_a_command) {
    static const struct {
        const char *id, *key;
        bool kept;
    } rows[] = {
        {"a-1", "ssh-rsa AAAA== my laptop\r\n", true},
        {"a-1", "ssh-rsa AAAA\nssh-rsa BBBB", false},
        {"a-1", "no-pty,command=\"sh\" ssh-rsa AAAA", false},
        {"a-1", "", false},
        {"a\" ssh-rsa BBBB", "ssh-rsa AAAA", false},
        {"a;id", "ssh-rsa AAAA", false},
        {"..", "ssh-rsa AAAA", false},
    };
    ARRAY_EACH(row, rows) {
        AUTO(buf_release) Buf file = {0};
        int r = keys_append(&file, json_make("{'spec': {'id': %s, 'ssh_keys': [{'key': %s}]}}", row->id, row->key),
                            "/etc/containership", NULL);
        cr_expect_eq(r == 0, row->kept, "%s %s", row->id, row->key);
        cr_expect_str_eq(
            buf_text(&file),
            row->kept ? "command=\"/etc/containership/scripts/containership_login.sh a1\" ssh-rsa AAAA== my laptop\n"
                      : "");
    }
}
