/* Container image names, as far as kubeadm's add-ons need them. Pure. A name is at most 512 bytes. */
#pragma once

#include "base/version.h"

typedef struct Image {
    const char *repository; /* all before the last path part; may be "" */
    const char *name;
    const char *tag; /* NULL when there is none */
} Image;

/* Refuses a malformed name, and one with a digest, which a new tag would not override. */
int image_parse(const char *text, Image *out, Error *err);
const char *image_format(const Image *image);
bool image_tag_valid(const char *tag);
/* A final slash is allowed. */
bool image_repository_valid(const char *repository);
/* A version as a tag: what a tag cannot hold becomes an underscore. */
const char *image_tag_for(const char *version);
/* The three numbers of a tag such as v1.11.3 or 1.8.4_build.1. */
int image_tag_version(const char *tag, Version *out, Error *err);
