#include "samples.h"
#include "status.h"

Spec *sample_spec(const char *members) {
    Spec *spec = arena_alloc(sizeof *spec);
    Error err;
    cr_assert_eq(spec_read(yaml("{%s}", members), spec, &err), 0, "%s in %s", err.text, members);
    return spec;
}

static void apply_letter(Pod *pod, Instance *instance, char letter) {
    static const char parts[] = {
        [PART_FIXED] = 'x', [PART_IMAGES] = 'i', [PART_RESOURCES] = 'r', [PART_METADATA] = 'm', [PART_WIRING] = 'w'};
    ARRAY_EACH(part, parts)
        if (*part == letter)
            pod->fingerprint.parts[part - parts] = 0;
    if (strchr("upFScR", letter))
        pod->ready = SIGNAL_FALSE;
    if (strchr("pFS", letter))
        pod->phase = letter == 'p' ? PHASE_PENDING : letter == 'F' ? PHASE_FAILED : PHASE_SUCCEEDED;
    if (strchr("gc", letter))
        pod->gate = letter == 'g' ? SIGNAL_ABSENT : SIGNAL_FALSE;
    if (letter == 'n')
        pod->ready_since = NOW - 1;
    pod->dying |= letter == 'd';
    pod->replacing |= letter == 'R';
    pod->refused |= letter == 'k';
    instance->node_lost |= letter == 'l';
}

Scene sample_scene(const Spec *spec, const char *words) {
    Strings list = strings_split(words, ' ');
    Scene scene = {spec, arena_array(list.count, sizeof(Instance)), (int)list.count, NOW, true};
    cr_assert_geq(scene.count, spec->replicas, "%s", words);
    for (int id = 0; id < scene.count; id++) {
        Instance *instance = &scene.instances[id];
        const char *word = list.items[id], *saved = strchrnul(word, ':');
        for (State state = STATE_NOT_CREATED; *saved && state < STATE_COUNT; state++)
            if (text_equal(saved + 1, state_name(state)))
                instance->saved.state = state;
        if (*word == '-')
            continue;
        Pod *pod = arena_alloc(sizeof *pod);
        *pod = (Pod){.stamped = true, .phase = PHASE_RUNNING, .ready = SIGNAL_TRUE, .gate = SIGNAL_TRUE};
        if (id < spec->replicas)
            pod->fingerprint = spec->template_of[id]->fingerprint;
        for (; word < saved; word++)
            apply_letter(pod, instance, *word);
        instance->pod = pod;
        instance->fingerprint = &pod->fingerprint;
    }
    return scene;
}

JsonText text_of(const cJSON *value) {
    const char *text = json_print(value);
    return (JsonText){text, strlen(text)};
}
