/* The support vector machine as a kind of model. */
#include "model/svm/machine.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static const ParamSpec slack_price = {
    .name = "C",
    .kind = PARAM_REAL,
    .initial = "1",
    .low = 0,
    .above_low = true,
    .high = 1e12,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "the penalty on slack; higher fits the training rows more closely",
};

static const ParamSpec kernel = {
    .name = "kernel",
    .kind = PARAM_CHOICE,
    .initial = "rbf",
    .words = PARAM_WORDS("rbf", "linear"),
    .help = "rbf bends to the data; linear fits a plane",
};

static const ParamSpec gamma_param = {
    .name = "gamma",
    .kind = PARAM_REAL,
    .initial = "scale",
    .low = 0,
    .above_low = true,
    .high = 1e12,
    .logarithmic = true,
    .words = PARAM_WORDS("scale", "auto"),
    .richer = RICHER_HIGHER,
    .help = "how fast a row's rbf influence fades; scale is 1 / (columns * variance)",
};

static const ParamSpec epsilon = {
    .name = "epsilon",
    .kind = PARAM_REAL,
    .initial = "0.1",
    .low = 0,
    .high = 1000,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "the regression error that costs nothing, in sds of the target",
    .relevance = FOR_NUMBERS,
};

static bool is_sound(const Machine *machine, size_t width)
{
    const SupportVectors *supports = &machine->supports;
    bool sound = supports->labels && supports->sizes && supports->coefficients &&
                 supports->offsets && machine->vectors.values;
    size_t count = 0;
    for (size_t g = 0; sound && g < supports->groups; g++) {
        sound = supports->labels[g] < width;
        count += supports->sizes[g];
    }
    return sound && count == supports->count;
}

static void archive(void **state, const Spec *spec, const Design *design, Archive *bytes,
                    Arena *arena)
{
    (void)spec;
    if (!archive_structs(bytes, arena, (void *)state, 1, sizeof(Svm))) {
        return;
    }
    Svm *svm = *state;
    if (bytes->reading) {
        svm->variants = 1;
    }
    if (!archive_structs(bytes, arena, (void *)&svm->machines, 1, sizeof(Machine))) {
        return;
    }
    Machine *machine = svm->machines;
    SupportVectors *supports = &machine->supports;
    const size_t width = dataset_width(design->data);
    archive_double(bytes, &svm->gamma);
    archive_double(bytes, &svm->response.mean);
    archive_double(bytes, &svm->response.sd);
    archive_size(bytes, &supports->groups);
    archive_size(bytes, &supports->count);
    if (!archive_require(bytes, supports->groups > 0 && supports->groups <= width &&
                                    supports->count < INT_MAX)) {
        return;
    }
    ARCHIVE_ARRAY(bytes, arena, supports->labels, supports->groups);
    ARCHIVE_ARRAY(bytes, arena, supports->sizes, supports->groups);
    ARCHIVE_ARRAY(bytes, arena, supports->offsets, supports_pairs(supports->groups));
    ARCHIVE_ARRAY(bytes, arena, supports->coefficients,
                  supports_coefficients(supports->groups) * supports->count);
    ARCHIVE_ARRAY(bytes, arena, machine->vectors.values, supports->count * design->columns);
    Error error;
    if (bytes->reading && archive_require(bytes, is_sound(machine, width))) {
        machine->vectors.count = supports->count;
        machine->vectors.columns = design->columns;
        bytes->out_of_memory = !vectors_measure(&machine->vectors, arena, &error);
    }
}

/* The solver's passes grow with C, and fastest for the linear kernel. */
static double cost(const Spec *spec, const Workload *load)
{
    const bool linear = spec_is(spec, "kernel", "linear");
    const double passes = 1 + pow(spec_number(spec, "C"), linear ? 0.9 : 0.5) * (linear ? 2 : 0.3);
    const double lookup = load->rows <= MOST_TABLE_ROWS ? 5 : 10 + 0.6 * load->columns;
    const double solving = (load->width > 1 ? 0.6 : 1) * passes * lookup;
    return 5e-4 + 1e-9 * load->rows * load->rows * (solving + 2 + 0.03 * load->columns);
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    const bool linear = spec_is(input->specs[0], "kernel", "linear");
    if (strcmp(param, slack_price.name) == 0) {
        *low = linear ? 1e-4 : 0.01;
        *high = linear ? 10 : 100;
    } else if (strcmp(param, gamma_param.name) == 0) {
        const double usual = fmin(svm_gamma_scale(&input->design), gamma_param.high / 100);
        *low = usual / 100;
        *high = usual * 100;
    } else if (strcmp(param, epsilon.name) == 0) {
        *low = 0.01;
        *high = 1;
    }
    return job_check(input->job, error);
}

static bool gives_probabilities(const Spec *spec)
{
    (void)spec;
    return false;
}

static void describe(const void *state, const Design *design, Report *report)
{
    static const GridColumn columns[] = {{.key = "name", .title = "class"},
                                         {.key = "support_vectors", .title = "support vectors"}};
    const Svm *svm = state;
    const Machine *machine = svm->machines;
    const SupportVectors *supports = &machine->supports;
    const bool classes = design->data->task == TASK_CLASSIFICATION;
    report_field(report, "support_vectors", value_integer(supports->count));
    report_line(report, "%s of %s rows are support vectors; %s of them lie %s",
                number_grouped(supports->count).chars, number_grouped(svm->rows).chars,
                number_grouped(machine->at_bound).chars,
                classes ? "inside the margin or beyond" : "more than epsilon from the fit");
    if (svm->gamma > 0) {
        report_field(report, "gamma", value_number(svm->gamma));
        report_line(report, "rbf kernel with gamma=%s", number_rounded(svm->gamma, 4).chars);
    }
    Grid *grid =
        classes ? report_grid(report, "classes", GRID_RECORDS, columns, COUNT_OF(columns)) : NULL;
    for (size_t k = 0; k < design->data->class_count; k++) {
        for (size_t g = 0; g < supports->groups; g++) {
            if (supports->labels[g] == k) {
                grid_add_row(grid, (const Value[]){value_text(design->data->classes[k]),
                                                   value_integer(supports->sizes[g])});
            }
        }
    }
}

const ModelType svm_model = {
    .name = "svm",
    .summary = "a support vector machine, solved by libsvm",
    .details =
        "Minimises half the squared weights plus C times the slack: the hinge loss for classes, "
        "and the error beyond epsilon for regression. More than two classes are decided pair by "
        "pair. Its class scores rank rows, so auc works, but they are not probabilities, so "
        "logloss and brier do not. gamma=auto is 1 / columns.\n\n"
        "Use it for smooth boundaries on up to some tens of thousands of rows: its time grows "
        "with the square of the rows, and with C. Tune C and gamma together.\n\n"
        "Unlike in scikit-learn, the columns and a numeric target are standardised, so C and "
        "epsilon do not depend on the target's units; and margins break ties between classes, as "
        "with its break_ties=True.",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(&slack_price, &kernel, &gamma_param, &epsilon),
    .encoding = ENCODE_INDICATORS,
    .complexity = "C",
    .usual_rows = 20000,
    .companion = "gamma",
    .path_params = PARAM_WORDS("C"),
    .solves_each_variant = true,
    .fit = machine_fit,
    .predict = machine_predict,
    .archive = archive,
    .cost = cost,
    .describe = describe,
    .gives_probabilities = gives_probabilities,
    .range = range,
};
