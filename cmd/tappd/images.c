#include "images.h"

#include "base/clock.h"
#include "keys.h"
#include "kube/kind.h"

/* One container, as the spec and the status have it. */
typedef struct Container {
    const char *name, *image;
    const char *id, *reported_image, *image_id;
    int64_t started;
} Container;

typedef VEC(Container) Containers;

const char *image_normalize(const char *image) {
    image = text_or(image, "");
    const char *on_hub = text_after(image, "index.docker.io/") ?: text_after(image, "docker.io/");
    image = on_hub ?: image;
    const char *digest = strchrnul(image, '@');
    char *name = arena_copy(image, (size_t)(digest - image));
    char *first_slash = strchr(name, '/'), *tag = strchr(first_slash ? strrchr(name, '/') : name, ':');
    bool has_registry =
        !on_hub && first_slash && (name + strcspn(name, ".:") < first_slash || text_after(name, "localhost/"));
    const char *prefix = has_registry ? "" : first_slash ? "docker.io/" : "docker.io/library/";
    if (tag && *digest)
        *tag = '\0';
    return arena_printf("%s%s%s", prefix, name, tag || *digest ? digest : ":latest");
}

static const char *member_string(JsonText object, const char *key) {
    return scan_string(scan_member(object, key));
}

static void add_containers(Containers *containers, JsonText specs, JsonText statuses) {
    SCAN_EACH(status, statuses) {
        Container container = {.name = text_or(member_string(status.value, "name"), ""),
                               .id = member_string(status.value, "containerID"),
                               .reported_image = member_string(status.value, "image"),
                               .image_id = member_string(status.value, "imageID"),
                               .started = time_parse(scan_string(scan_path(status.value, "state.running.startedAt")))};
        SCAN_EACH(spec, specs)
            if (scan_is(scan_member(spec.value, "name"), container.name))
                container.image = member_string(spec.value, "image");
        if (container.image)
            VEC_PUSH(containers, container);
    }
}

static Containers containers_of(JsonText pod_spec, JsonText pod_status, bool with_init) {
    Containers containers = {0};
    add_containers(&containers, scan_member(pod_spec, "containers"), scan_member(pod_status, "containerStatuses"));
    if (with_init)
        add_containers(&containers, scan_member(pod_spec, "initContainers"),
                       scan_member(pod_status, "initContainerStatuses"));
    return containers;
}

static bool reports_its_image(const Container *container) {
    return !text_empty(container->image_id) &&
           text_equal(image_normalize(container->reported_image), image_normalize(container->image));
}

static bool is_pending(const Container *container, JsonText before) {
    if (!scan_present(before) || scan_is(scan_member(before, "image"), container->image))
        return false;
    if (!text_empty(container->id) && !text_equal(member_string(before, "id"), container->id))
        return false;
    /* The old container may already have been reported under the new name, if both name one image. */
    return !reports_its_image(container) || text_equal(member_string(before, "reported"), container->reported_image);
}

static JsonText text_of(const char *json) {
    return (JsonText){json, json ? strlen(json) : 0};
}

char *images_note_containers(const cJSON *pod) {
    JsonText text = text_of(json_print(pod)), earlier = text_of(object_annotation(pod, REPLACED_ANNOTATION));
    Containers containers = containers_of(scan_member(text, "spec"), scan_member(text, "status"), true);
    cJSON *note = cJSON_CreateObject();
    VEC_EACH(container, &containers) {
        JsonText before = scan_member(earlier, container->name);
        if (is_pending(container, before))
            json_set_member(note, container->name, json_from(before));
        else if (!text_empty(container->id) || !text_empty(container->image_id))
            json_set_member(note, container->name,
                            json_make("{'image': %s, 'id': %s, 'reported': %s}", container->image, container->id,
                                      container->reported_image));
    }
    return json_print(note);
}

bool images_pending(const char *note, JsonText pod_spec, JsonText pod_status) {
    Containers containers = containers_of(pod_spec, pod_status, true);
    VEC_EACH(container, &containers)
        if (is_pending(container, scan_member(text_of(note), container->name)))
            return true;
    return false;
}

bool images_pending_without_note(int64_t began, JsonText pod_spec, JsonText pod_status) {
    Containers containers = containers_of(pod_spec, pod_status, false);
    bool differs = false;
    VEC_EACH(container, &containers) {
        if (began > 0 && container->started >= began)
            return false;
        differs |= !reports_its_image(container);
    }
    return differs;
}
