/* Work that the fits of one study share: the inside of what pipeline_prepare() returns. */
#pragma once

#include "model/prep/prep.h"
#include "pipeline/pipeline.h"

struct Shared {
    Arena arena;
    const char *purpose;        /* which specs it serves */
    const void *cache;          /* the type's */
    const TermMoments *moments; /* [split][feature], or NULL */
};

/* False of NULL. */
bool shared_serves(const Shared *shared, const Spec *spec);
