#include "model/image.h"

#include "base/text.h"
#include "base/vec.h"
#include <ctype.h>

#define PATH_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_."
#define TAG_CHARACTERS PATH_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
enum { NAME_LIMIT = 512, TAG_LIMIT = 128 };

bool image_tag_valid(const char *tag) {
    size_t length = strlen(tag);
    return length > 0 && length <= TAG_LIMIT && strspn(tag, TAG_CHARACTERS) == length && !strchr(".-", tag[0]);
}

static bool part_valid(const char *part, const char *characters) {
    size_t length = strlen(part);
    return length > 0 && strspn(part, characters) == length && isalnum((unsigned char)part[0]) &&
           isalnum((unsigned char)part[length - 1]);
}

static bool host_valid(const char *host) {
    Strings parts = strings_split(host, ':');
    return (parts.count == 1 || (parts.count == 2 && part_valid(parts.items[1], "0123456789"))) &&
           part_valid(parts.items[0], TAG_CHARACTERS);
}

bool image_repository_valid(const char *repository) {
    Strings parts = strings_split(repository, '/');
    if (parts.count > 1 && text_ends_with(repository, "/"))
        parts.count--;
    for (size_t i = 1; i < parts.count; i++)
        if (!part_valid(parts.items[i], PATH_CHARACTERS))
            return false;
    return parts.count > 0 && strlen(repository) <= NAME_LIMIT && host_valid(parts.items[0]);
}

int image_parse(const char *text, Image *out, Error *err) {
    text = text_or(text, "");
    if (strchr(text, '@'))
        return error_set(err, -EINVAL, "the image \"%s\" has a digest", text);
    const char *slash = strrchr(text, '/'), *last = slash ? slash + 1 : text, *colon = strchr(last, ':');
    *out = (Image){.repository = slash ? arena_copy(text, (size_t)(slash - text)) : "",
                   .name = colon ? arena_copy(last, (size_t)(colon - last)) : last,
                   .tag = colon ? colon + 1 : NULL};
    if (strlen(text) > NAME_LIMIT || !part_valid(out->name, PATH_CHARACTERS) || (colon && !image_tag_valid(out->tag)) ||
        (slash && (!image_repository_valid(out->repository) || text_ends_with(out->repository, "/"))))
        return error_set(err, -EINVAL, "\"%s\" is not an image name", text);
    return 0;
}

const char *image_format(const Image *image) {
    bool slash = *image->repository && !text_ends_with(image->repository, "/");
    return arena_printf("%s%s%s%s%s", image->repository, slash ? "/" : "", image->name, image->tag ? ":" : "",
                        text_or(image->tag, ""));
}

const char *image_tag_for(const char *version) {
    char *tag = arena_strdup(version);
    for (char *c = tag; *c; c++)
        if (!strchr(TAG_CHARACTERS, *c))
            *c = '_';
    return tag;
}

int image_tag_version(const char *tag, Version *out, Error *err) {
    int r = version_parse(text_replace(tag, "_", "+"), out, err);
    if (r >= 0)
        out->prerelease[0] = out->build[0] = '\0';
    return r;
}
