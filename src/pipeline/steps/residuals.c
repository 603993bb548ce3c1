#include "pipeline/steps/residuals.h"

#include "pipeline/member.h"

#include <math.h>

enum { MOST_COLUMNS = 300, LEAST_ROWS_PER_COLUMN = 5, ENOUGH_ROWS_PER_COLUMN = 200 };
enum { ENOUGH_ROWS = 10000 };

/* No step acts on it. */
static Spec *plain_ridge(void)
{
    return spec_parse("ridge impute=mean encode=onehot dates=days", &(Error){0});
}

static double count_columns(const Dataset *data)
{
    Spec *ridge = plain_ridge();
    const double columns = pipeline_columns(ridge, data);
    spec_free(ridge);
    return columns;
}

bool residuals_are_worth_it(const Dataset *data)
{
    const double columns = count_columns(data);
    return columns > 0 && columns <= MOST_COLUMNS &&
           columns * LEAST_ROWS_PER_COLUMN <= (double)data->rows;
}

bool residuals_explain(const Dataset *data, const Sample *all, const double *values, double *fit,
                       Job *job, Error *error)
{
    Dataset own = *data;
    own.target = own.response = values;
    own.transform = TRANSFORM_NONE;
    Spec *ridge = plain_ridge();
    Arena arena = {0};
    FitRequest request = {.data = &own,
                          .specs = (const Spec *const[]){ridge},
                          .variants = 1,
                          .split = NO_SPLIT,
                          .transient = true,
                          .job = &JOB_PART(job, 0)};
    const double enough = fmax(ENOUGH_ROWS, ENOUGH_ROWS_PER_COLUMN * count_columns(data));
    request.train = sample_thinned(all, (size_t)enough, &arena);
    Pipeline *line = arena_ok(&arena, error) ? member_fit(&request, error) : nullptr;
    Output output = {.stride = data->rows};
    output.values = fit;
    const bool ok = line && pipeline_predict(line, &own, all, &output, &JOB_PART(job, 0), error);
    pipeline_free(line);
    arena_free(&arena);
    spec_free(ridge);
    return ok;
}
