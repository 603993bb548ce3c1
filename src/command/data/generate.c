#include "command/data/columns.h"
#include "command/selection.h"
#include "data/truth.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *kind_at(size_t index, const char **summary)
{
    for (size_t i = 0; truths[i]; i++) {
        if (i == index) {
            *summary = truths[i]->summary;
            return truths[i]->name;
        }
    }
    return NULL;
}

static bool run_generate(Call *call)
{
    size_t kind = 0;
    if (!call_keyword(call, "kind of table", &kind)) {
        return false;
    }
    const Truth *truth = truths[kind];
    const size_t rows = (size_t)call_option(call, "n")->number;
    const double noise =
        call_given(call, "noise") ? call_option(call, "noise")->number : truth->usual_noise;
    const uint32_t seed = call_given(call, "seed") ? (uint32_t)call_option(call, "seed")->number
                                                   : call->state->options.seed;
    if (!mem_admit((double)rows * (double)(truth->inputs + 1) * sizeof(double), "the table",
                   call->error)) {
        return false;
    }
    job_begin(call->job, "generating");
    Table *table = truth_generate(call->job, truth, rows, noise, seed, call->error);
    if (!table) {
        return false;
    }
    char *recipe = text_format("generate %s n=%zu noise=%s seed=%" PRIu32, truth->name, rows,
                               number_exact(noise).chars, seed);
    selection_start(call_edit(call), table, recipe, &call->report->notes);
    free(recipe);
    report_line(call->report, "%s: %s rows of %s; noise %s", truth->name,
                number_grouped(rows).chars, truth->summary, number_exact(noise).chars);
    return columns_report(call, true);
}

const Command generate_command = {
    .name = "generate",
    .usage = "KIND",
    .summary = "make a table whose truth is known",
    .details =
        "The target is y: a known function of uniform inputs, plus Gaussian noise. For moons "
        "the noise moves the inputs instead. `plot fit` draws the true function, and "
        "`biasvar` can tell bias from noise.\n\n"
        "Unless it is given, the noise is 0.3 for sine, 0.25 for moons and 1 for the "
        "rest.\n\n"
        "  generate sine n=100 noise=0.2",
    .options = PARAM_SPECS(
        &(const ParamSpec){"n", PARAM_INTEGER, "200", 3, 1e9, .help = "the number of rows"},
        &(const ParamSpec){"noise", PARAM_REAL, NULL, 0, 1e100, .step = 0.1,
                           .help = "the standard deviation of the noise"},
        &(const ParamSpec){"seed", PARAM_INTEGER, NULL, 0, UINT32_MAX,
                           .help = "of the draws, in place of `option seed`"}),
    .least_words = 1,
    .most_words = 1,
    .keyword = kind_at,
    .shown = SHOWN_IN_STATUS,
    .run = run_generate,
};
