/* The cloud as a source. */
#include "base/text.h"
#include "source/source.h"

static int list(const Source *source, Http *http, const SyncKind *kind, Listing *out, Error *err) {
    *out = (Listing){0};
    CloudRequest request = {CLOUD_API, .path = kind->cloud_path};
    const char *url;
    cJSON *specs;
    int r = cloud_url(source->cloud, &request, &url, err);
    if (r >= 0)
        r = cloud_list(http, source->cloud, &request, &specs, err);
    if (r < 0)
        return r;
    if (cJSON_GetArraySize(specs) > ITEM_COUNT_LIMIT)
        return error_set(err, -EFBIG, "GET %s: the reply has more than %d items", url, ITEM_COUNT_LIMIT);

    unsigned index = 0;
    JSON_EACH(spec, specs) {
        const char *origin = arena_printf("GET %s: item %u", url, index++);
        Item item;
        const cJSON *culprit;
        Error problem;
        if (item_read(kind, spec, false, &item, &culprit, &problem) < 0) {
            VEC_PUSH(&out->problems, arena_printf("%s: %s", origin, problem.text));
            continue;
        }
        item.origin = origin;
        VEC_PUSH(&out->items, item);
    }
    listing_finish(out);
    return 0;
}

/* The reply does not say which version it is of, so the list is read after it. */
static int content(const Source *source, Http *http, const ContentRequest *wanted, cJSON **out, Error *err) {
    CloudRequest request = {CLOUD_API, .path = CLOUD_CLUSTER "/plugins/{}?previous_version={}",
                            .values = {wanted->id, wanted->previous_version}};
    int r = cloud_fetch(http, source->cloud, &request, out, err);
    if (r < 0)
        return r;
    if (!cJSON_IsObject(*out)) {
        const char *url = "";
        cloud_url(source->cloud, &request, &url, NULL);
        return error_set(err, -EBADMSG, "GET %s: the reply is not a JSON object", url);
    }
    Listing listing;
    if (list(source, http, &sync_kinds[SYNC_PLUGINS], &listing, err) < 0)
        return -EIO;
    const Item *item = listing_find(&listing, wanted->id);
    if (item && !text_equal(json_string(item->spec, "version"), wanted->version))
        return error_set(err, -EAGAIN, "the cloud has another version by now; waiting for the next poll");
    return 0;
}

Source source_cloud(const Cloud *cloud) {
    return (Source){list, content, .cloud = cloud};
}
