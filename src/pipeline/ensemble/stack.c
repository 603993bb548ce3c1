/* Stacking (Wolpert, 1992; Breiman, 1996) as a kind of model. */
#include "pipeline/ensemble/stack.h"

#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

static const ParamSpec folds = {
    .name = "folds",
    .kind = PARAM_INTEGER,
    .initial = "5",
    .low = 1,
    .high = STACK_FOLD_LIMIT,
    .help = "the inner folds; 1 holds out a tenth of the rows, once",
};

MemberSpecs stack_member_specs(const Spec *spec, Task task)
{
    return member_specs(spec, PARAM_WORDS(task == TASK_REGRESSION ? "bayes" : "logistic",
                                          "boost max_leaf_nodes=8 early_stopping=yes"));
}

static bool predict(const void *state, const Design *design, const Output *output, Job *job,
                    Error *error)
{
    const Stack *stack = state;
    const size_t values = design->sample.size * dataset_width(design->data);
    const Output own = {mem_array(values, sizeof(double), error), values};
    bool ok = own.values != nullptr;
    vector_fill(0, output->values, values);
    for (size_t m = 0; m < stack->count; m++) {
        const MemberFits *member = &stack->members[m];
        for (size_t k = 0; ok && k < member->count; k++) {
            const double weight = stack->weights[m] / (double)member->count;
            ok = member_predict(&member->fits[k], design, &own, &JOB_PART(job, weight), error);
            if (ok) {
                vector_axpy(weight, own.values, output->values, values);
            }
        }
    }
    free(own.values);
    return ok;
}

static void archive_fits(MemberFits *member, const Spec *spec, const Dataset *data, Archive *bytes,
                         Arena *arena)
{
    archive_size(bytes, &member->count);
    archive_structs(bytes, arena, (void *)&member->fits, member->count, sizeof *member->fits);
    for (size_t k = 0; archive_require(bytes, true) && k < member->count; k++) {
        member_archive(&member->fits[k], spec, data, bytes, arena);
    }
}

static void archive(void **state, const Spec *spec, const Design *design, Archive *bytes,
                    Arena *arena)
{
    if (!archive_structs(bytes, arena, (void *)state, 1, sizeof(Stack))) {
        return;
    }
    Stack *stack = *state;
    MemberSpecs specs = stack_member_specs(spec, design->data->task);
    for (size_t m = 0; m < specs.count; m++) {
        archive_double(bytes, &stack->weights[m]);
        archive_require(bytes, stack->weights[m] >= 0 && isfinite(stack->weights[m]));
        archive_fits(&stack->members[m], specs.specs[m], design->data, bytes, arena);
        if (bytes->reading) {
            stack->names[stack->count++] = member_name(specs.specs[m], arena);
            bytes->out_of_memory |= arena->refused_bytes > 0;
        }
    }
    member_specs_free(&specs);
}

static double cost(const Spec *spec, const Workload *load)
{
    const double count = spec_number(spec, "folds");
    const double trained = count > 1 ? 1 - 1 / count : 0.9;
    MemberSpecs specs = stack_member_specs(spec, load->data->task);
    double seconds = 0;
    for (size_t m = 0; m < specs.count; m++) {
        seconds +=
            count * pipeline_cost(specs.specs[m], load->data, (size_t)(load->rows * trained));
    }
    member_specs_free(&specs);
    return seconds;
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Stack *stack = state;
    size_t used = 0;
    size_t fits = 0;
    for (size_t m = 0; m < stack->count; m++) {
        used += stack->members[m].count > 0;
        fits = MAX(fits, stack->members[m].count);
    }
    const char *blended = design->data->class_count > 0 ? "probabilities" : "predictions";
    if (fits > 1) {
        report_line(report, "blends the %s of %zu model%s, each the mean of %zu fits", blended,
                    used, text_plural(used), fits);
    } else {
        report_line(report, "blends the %s of %zu model%s", blended, used, text_plural(used));
    }
    members_describe(stack->names, stack->weights, 1, stack->count, report);
}

const ModelType stack_model = {
    .name = "stack",
    .summary = "a blend of models, weighted by their out-of-fold predictions",
    .details =
        "Cuts the training rows into folds along the structure, and fits each member once for "
        "each fold, without that fold's rows. A member predicts the mean of those fits. One with "
        "early_stopping=yes stops on the fold that it left out, and sets no more rows aside. Under "
        "time each fold is predicted from earlier rows, and each member is then fitted once to "
        "all the rows, for as many rounds as the folds found good.\n\n"
        "The weights, none below 0 and adding up to 1, are those that give the out-of-fold "
        "predictions the least "
        "squared error or log loss. For classes, every member must give probabilities. A member "
        "that fails gets no weight. Preprocessing set on the "
        "stack applies to every member.\n\n"
        "With no members named they are bayes or logistic, and a boost that stops early. `auto` "
        "chooses members that suit the table.\n\n"
        "Unlike scikit-learn's, it averages the folds' fits in place of fitting each member again, "
        "and its final estimator is always this blend.\n\n"
        "  model stack ridge forest (boost n_estimators=1000 early_stopping=yes) folds=8",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(&folds),
    .encoding = ENCODE_NONE,
    .most_members = MEMBER_LIMIT,
    .cross_fitted = true,
    .fit = stack_fit,
    .predict = predict,
    .archive = archive,
    .cost = cost,
    .describe = describe,
};
