#include "eval/path.h"

#include <stdlib.h>

enum {
    RECENT_PATHS = 256, /* a candidate looks no further back for one to join */
    VARIANT_LIMIT = 256,
    ROW_VALUE_LIMIT = 4096,     /* variants * classes */
    KEPT_VALUE_LIMIT = 1 << 24, /* variants * classes * rows */
};

/* What drawing a split and scoring it take, however cheap the model. */
static const double split_seconds_per_row = 4e-8;

static bool can_join(Path *path, const Candidate *candidate)
{
    if (candidate->by_split || path->first->by_split || candidate->share != path->first->share) {
        return false;
    }
    const char *param = pipeline_path_param(path->first->spec, candidate->spec);
    if (!param || (path->param && !text_equal(param, path->param))) {
        return false;
    }
    path->param = param;
    return true;
}

static void join(Path *path, const Study *study, size_t index)
{
    const Candidate *candidate = &study->candidates[index];
    size_t count = path->variants;
    *(size_t *)PUSH(path->members, count) = index;
    *(const Spec **)PUSH(path->specs, path->variants) = candidate->spec;

    const double rows = plan_facts(study->plan)->train_rows;
    const double used = candidate->share > 0 ? candidate->share * rows : rows;
    const double cost =
        candidate->prefits ? 0 : pipeline_cost(candidate->spec, study->data, (size_t)used + 1);
    path->fit_cost = pipeline_path_cost(candidate->spec, path->param, path->fit_cost,
                                        MAX(cost, 1e-6 + split_seconds_per_row * rows));
}

Paths paths_gather(const Study *study, bool keeps_rows)
{
    const size_t width = dataset_width(study->data);
    size_t longest = MIN(ROW_VALUE_LIMIT / width, VARIANT_LIMIT);
    if (keeps_rows) {
        longest = MIN(longest, KEPT_VALUE_LIMIT / width / study->data->rows);
    }
    Paths paths = {0};
    for (size_t i = 0; i < study->count; i++) {
        Path *home = NULL;
        for (size_t back = 1; !home && back <= MIN(paths.count, RECENT_PATHS); back++) {
            Path *path = &paths.items[paths.count - back];
            home = path->variants < longest && can_join(path, &study->candidates[i]) ? path : NULL;
        }
        if (!home) {
            home = PUSH(paths.items, paths.count);
            home->first = &study->candidates[i];
        }
        join(home, study, i);
    }
    return paths;
}

void paths_free(Paths *paths)
{
    for (size_t p = 0; p < paths->count; p++) {
        free(paths->items[p].members);
        free((void *)paths->items[p].specs);
    }
    free(paths->items);
    *paths = (Paths){0};
}
