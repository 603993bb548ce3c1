#include "data/read/origin.h"

#include "base/bundle.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static char *copy_of(const char *text)
{
    return text ? mem_string(text) : NULL;
}

Origin *origin_new(const char *path, const ReadOptions *options)
{
    Origin *origin = mem_small(1, sizeof *origin);
    atomic_init(&origin->references, 1);
    origin->path = mem_string(path);
    origin->options = *options;
    origin->options.markers = origin->markers = copy_of(options->markers);
    origin->options.encoding = origin->encoding = copy_of(options->encoding);
    origin->options.sheet = origin->sheet = copy_of(options->sheet);
    origin->options.member = origin->member = copy_of(options->member);
    return origin;
}

Origin *origin_retain(Origin *origin)
{
    if (origin) {
        atomic_fetch_add(&origin->references, 1);
    }
    return origin;
}

void origin_release(Origin *origin)
{
    if (origin && atomic_fetch_sub(&origin->references, 1) == 1) {
        free(origin->path);
        free(origin->markers);
        free(origin->encoding);
        free(origin->sheet);
        free(origin->member);
        free(origin->piped.bytes);
        free(origin);
    }
}

const char *origin_name(const Origin *origin)
{
    if (text_equal(origin->path, "-")) {
        return "standard input";
    }
    if (text_starts_with(origin->path, BUNDLE_PREFIX)) {
        return origin->path + strlen(BUNDLE_PREFIX);
    }
    const char *slash = strrchr(origin->path, '/');
    return slash && slash[1] ? slash + 1 : origin->path;
}

void origin_blame(const Origin *origin, Error *error)
{
    const char *name = origin_name(origin);
    /* "x.parquet is Parquet" reads better than "x.parquet: it is Parquet". */
    if (text_starts_with(error->message, "it is ") && error->kind != ERROR_CANCELLED) {
        const Error cause = *error;
        error_set(error, "%s%s", name, cause.message + strlen("it"));
    } else if (error->kind != ERROR_CANCELLED) {
        error_prefix(error, "%s: ", name);
    }
}
