#include "data/read/origin.h"

#include "base/bundle.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

Origin *origin_new(const char *path, const ReadOptions *options)
{
    Origin *origin = mem_small(1, sizeof *origin);
    atomic_init(&origin->references, 1);
    origin->path = mem_string(path);
    origin->markers = options->markers ? mem_string(options->markers) : NULL;
    origin->encoding = options->encoding ? mem_string(options->encoding) : NULL;
    origin->options = *options;
    origin->options.markers = origin->markers;
    origin->options.encoding = origin->encoding;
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
