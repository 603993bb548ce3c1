/* Least squares on the best few columns. */
#include "model/linear/folds.h"
#include "model/linear/stepwise.h"
#include "model/loo/loo.h"
#include "num/best_subset.h"
#include "num/triangular.h"
#include "num/vector.h"

#include <string.h>

enum {
    AUTOMATIC = 0,
    PATIENCE = 5, /* sizes tried past the best so far */
    MOST_IN_RANGE = 100,
};

static const ParamSpec k_param = {
    .name = "k",
    .kind = PARAM_INTEGER,
    .initial = "auto",
    .low = 1,
    .high = DESIGN_COLUMN_LIMIT,
    .words = PARAM_WORDS("auto"),
    .richer = RICHER_HIGHER,
    .help = "how many columns to keep; auto goes by an information criterion",
};

typedef struct {
    const FitInput *input;
    LeastSquares *squares;
    Matrix slopes;
    size_t *sizes; /* [variant], at most the columns' count; or AUTOMATIC */
    size_t largest;
    bool automatic; /* some variant is */
    double best_criterion;
    size_t best_size, best_count, *best_columns;
} SubsetSearch;

static double product_of(const LeastSquares *squares, size_t a, size_t b)
{
    return squares->wide ? vector_dot(matrix_column(squares->rows, a),
                                      matrix_column(squares->rows, b), squares->rows.rows)
                         : matrix_column(squares->gram, a)[b];
}

static bool fit_columns(const LeastSquares *squares, const size_t *columns, size_t count,
                        double *slopes, Error *error)
{
    Arena arena = {0};
    const Matrix r = matrix_zeroed(&arena, count, count);
    double *side = ARENA_ARRAY(&arena, double, count);
    bool ok = arena_ok(&arena, error);
    for (size_t b = 0; ok && b < count; b++) {
        side[b] = squares->cross[columns[b]];
        for (size_t a = 0; a <= b; a++) {
            matrix_column(r, b)[a] = product_of(squares, columns[a], columns[b]);
        }
        ok = job_check(squares->job, error);
    }
    ok = ok && cholesky_factor(r, 1e-13, squares->job, error);
    if (ok) {
        triangular_solve(r, SOLVE_GRAM, side);
        vector_fill(0, slopes, squares->columns);
        for (size_t a = 0; a < count; a++) {
            slopes[columns[a]] = side[a];
        }
    }
    arena_free(&arena);
    return ok;
}

/* More columns than this could fit too much of the rows for the criterion to judge. */
static size_t most_automatic(const LeastSquares *squares)
{
    return MAX(squares->design->sample.size / 2, 1);
}

/* Gives the columns found for a size to the variants that want them. The criterion is Schwarz's, or
 * Foster and George's where that is stricter. */
static bool offer(SubsetSearch *search, size_t size, const size_t *columns, size_t count,
                  double share, Error *error)
{
    const LeastSquares *squares = search->squares;
    const double penalty = fmax(log(squares->total), 2 * log((double)squares->columns));
    const double criterion = squares->total * log(fmax(share, 1e-10)) + (double)size * penalty;
    const bool best = size <= most_automatic(squares) && size <= search->best_size + PATIENCE &&
                      criterion < search->best_criterion;
    if (best) {
        search->best_criterion = criterion;
        search->best_size = size;
    }
    for (size_t v = 0; v < search->input->variants; v++) {
        if (search->sizes[v] == size &&
            !fit_columns(squares, columns, count, matrix_column(search->slopes, v), error)) {
            return false;
        }
    }
    if (best) {
        memcpy(search->best_columns, columns, count * sizeof *columns);
        search->best_count = count;
    }
    return true;
}

static bool search_exactly(SubsetSearch *search, Error *error)
{
    const LeastSquares *squares = search->squares;
    Subsets subsets = {0};
    for (size_t size = 1; size <= squares->columns; size++) {
        subsets.wanted[size] = search->automatic;
    }
    for (size_t v = 0; v < search->input->variants; v++) {
        subsets.wanted[search->sizes[v]] = true;
    }
    bool ok = best_subsets(squares->gram, &subsets, squares->job, error);
    for (size_t size = 1; ok && size <= squares->columns; size++) {
        size_t columns[BEST_SUBSET_LIMIT];
        size_t count = 0;
        for (size_t j = 0; j < squares->columns; j++) {
            if (subsets.members[size] >> j & 1) {
                columns[count++] = j;
            }
        }
        ok = offer(search, size, columns, count, subsets.errors[size], error);
    }
    return ok;
}

static bool search_stepwise(SubsetSearch *search, Error *error)
{
    LeastSquares *squares = search->squares;
    const size_t automatic = search->automatic ? most_automatic(squares) : 0;
    const size_t last = MIN(MAX(search->largest, automatic), squares->columns);
    const size_t room = MIN(last, squares->design->sample.size);
    Stepwise stepwise;
    bool ok = stepwise_start(squares, room, &stepwise, error);
    for (size_t size = 1; ok && size <= last; size++) {
        if (size > search->largest && size > search->best_size + PATIENCE) {
            break;
        }
        ok = (size > room || stepwise_grow(&stepwise, error)) &&
             offer(search, size, stepwise.chosen, stepwise.count, stepwise_error(&stepwise), error);
    }
    return ok;
}

static void note_search(const SubsetSearch *search, Strings *notes)
{
    const size_t columns = search->squares->columns;
    if (columns > BEST_SUBSET_LIMIT) {
        strings_add(notes,
                    "the search was stepwise with swaps, and may miss the best subset; it is "
                    "exact up to %d columns",
                    BEST_SUBSET_LIMIT);
    } else if (search->input->details) {
        strings_add(notes, "the search was exact: no other subset of this size fits better");
    }
    if (search->input->details && search->automatic) {
        strings_add(notes, "k=auto is %zu on these rows", search->best_size);
    }
}

static bool solve(const FitInput *input, LeastSquares *squares, Matrix slopes, Fitted *fitted,
                  Error *error)
{
    SubsetSearch search = {.input = input,
                           .squares = squares,
                           .slopes = slopes,
                           .sizes = ARENA_ARRAY(&squares->arena, size_t, input->variants),
                           .best_columns = ARENA_ARRAY(&squares->arena, size_t, squares->columns),
                           .best_criterion = INFINITY};
    if (!arena_ok(&squares->arena, error)) {
        return false;
    }
    for (size_t v = 0; v < input->variants; v++) {
        search.sizes[v] = MIN(spec_count(input->specs[v], "k", AUTOMATIC), squares->columns);
        search.largest = MAX(search.largest, search.sizes[v]);
        search.automatic |= search.sizes[v] == AUTOMATIC;
    }
    bool ok = squares->columns <= BEST_SUBSET_LIMIT ? search_exactly(&search, error)
                                                    : search_stepwise(&search, error);
    for (size_t v = 0; ok && v < input->variants; v++) {
        ok = search.sizes[v] != AUTOMATIC ||
             fit_columns(squares, search.best_columns, search.best_count, matrix_column(slopes, v),
                         error);
    }
    note_search(&search, &fitted->notes);
    return ok;
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    return squares_fit(input, solve, fitted, error);
}

static bool leave_one_out(const FitInput *input, const Output *output, bool *done, Error *error)
{
    return loo_by_gram(input, solve, output, done, error);
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    (void)error;
    if (text_equal(param, "k")) {
        const size_t most = MIN(input->design.columns, input->design.sample.size / 2);
        *low = 1;
        *high = (double)MAX(MIN(most, MOST_IN_RANGE), 1);
    }
    return true;
}

/* The exact search's branches multiply by about 1.4 with each column; one size needs few of them.
 */
static double cost(const Spec *spec, const Workload *load)
{
    const double most = MIN(load->columns, load->rows / 2);
    const double size = MIN((double)spec_count(spec, "k", MOST_IN_RANGE), most);
    return squares_cost(load) +
           (load->columns <= BEST_SUBSET_LIMIT
                ? (isnan(spec_number(spec, "k")) ? 4e-7 : 1e-7) * pow(1.4, load->columns)
                : 2e-9 * size * (size + most) * load->columns);
}

const ModelType subset_model = {
    .name = "subset",
    .summary = "least squares on the best k columns (L0)",
    .details =
        "Minimises the sum of squared residuals with at most k coefficients other than zero. Use "
        "it "
        "for a short formula whose coefficients are not shrunk. Where the noise is strong, lasso "
        "usually predicts better.\n\n"
        "Up to 25 columns the search is exact, by branch and bound. Beyond, it adds the best "
        "column "
        "k times, each time swapping columns while that helps, and a note says so. Each level of a "
        "category, and each product, is a column.\n\n"
        "k=auto, the default, takes the size that makes n log(squared residuals) + k max(log n, 2 "
        "log p) least on the n training rows and p columns. scikit-learn has no such model.",
    .regression = true,
    .params = PARAM_SPECS(&k_param),
    .encoding = ENCODE_INDICATORS,
    .complexity = "k",
    .linear_family = true,
    .path_params = PARAM_WORDS("k"),
    .fit = fit,
    .predict = predictor_predict,
    .archive = predictor_archive,
    .cost = cost,
    .range = range,
    .prepare = folds_prepare,
    .leave_one_out = leave_one_out,
    .leave_one_out_cost = loo_by_gram_cost,
    .held_out_squares = folds_held_out_squares,
};
