/* Tables that a test draws a row at a time. */
#pragma once

#include "base/random.h"
#include "support/fixture.h"

typedef void RowWriter(Text *csv, int row, Rng *rng);

static inline const char *write_drawn(Session *session, const char *name, const char *header,
                                      int rows, uint64_t seed, RowWriter *write)
{
    Rng rng = {seed};
    Text csv = {0};
    text_add(&csv, "%s\n", header);
    for (int row = 0; row < rows; row++) {
        write(&csv, row, &rng);
        text_add(&csv, "\n");
    }
    const char *path = session_file(session, name, csv.chars);
    text_free(&csv);
    return path;
}

static inline void load_drawn(Session *session, const char *header, int rows, uint64_t seed,
                              RowWriter *write)
{
    session_run(session, "load %s", write_drawn(session, "drawn.csv", header, rows, seed, write));
}

/* The same number whenever it is asked for, such as a trait of one subject. */
static inline double fixed_normal(int owner, uint64_t trait)
{
    return rng_normal(&(Rng){seed_derive(trait, (uint64_t)owner)});
}

static inline void add_normals(Text *csv, int count, Rng *rng)
{
    for (int i = 0; i < count; i++) {
        text_add(csv, "%.4f,", rng_normal(rng));
    }
}
