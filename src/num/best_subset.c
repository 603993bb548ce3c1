/* Branch and bound, after Furnival and Wilson (1974). A branch takes one more column and may go on
 * to those listed after it; nothing in it can beat the fit on all of those. Listing the most useful
 * first leaves the later branches with poor bounds. */
#include "num/best_subset.h"

#include <math.h>

enum { SIZE = BEST_SUBSET_LIMIT + 1 };

/* Shares of a column's squares: with less left, it depends on those taken. */
static const double DEPENDENT = 1e-10;
static const double ROUNDING = 1e-14;

/* A smaller gain is a tie, which the first found wins. */
static const double MARGIN = 1e-12;

/* The response, at 0, and the columns still open, with those taken projected out. */
typedef struct {
    size_t taken, size;
    uint32_t members;
    uint32_t bits[SIZE];
    double gram[SIZE][SIZE]; /* [i][j], for j <= i */
} Branch;

static double entry(const Branch *node, size_t i, size_t j)
{
    return node->gram[MAX(i, j)][MIN(i, j)];
}

/* Lists the response, then the independent columns from the least useful to the most. */
static size_t list_columns(const Branch *node, size_t *order)
{
    double gains[SIZE] = {0};
    size_t count = 1;
    order[0] = 0;
    for (size_t j = 1; j < node->size; j++) {
        if (node->gram[j][j] > DEPENDENT) {
            const double gain = node->gram[j][0] * node->gram[j][0] / node->gram[j][j];
            size_t at = count++;
            for (; at > 1 && gains[at - 1] > gain - MARGIN; at--) {
                gains[at] = gains[at - 1];
                order[at] = order[at - 1];
            }
            gains[at] = gain;
            order[at] = j;
        }
    }
    return count;
}

/* bounds[i] is the error with all of order[1] to order[i]. */
static void find_bounds(const Branch *node, const size_t *order, size_t count, double *bounds)
{
    double rows[SIZE][SIZE]; /* of a Cholesky factor */
    double inverses[SIZE];
    bounds[0] = node->gram[0][0];
    for (size_t i = 1; i < count; i++) {
        double rest = node->gram[order[i]][order[i]];
        double cross = node->gram[order[i]][0];
        for (size_t j = 1; j < i; j++) {
            double sum = entry(node, order[i], order[j]);
            for (size_t k = 1; k < j; k++) {
                sum -= rows[i][k] * rows[j][k];
            }
            rows[i][j] = sum * inverses[j];
            rest -= rows[i][j] * rows[i][j];
            cross -= rows[i][j] * rows[j][0];
        }
        inverses[i] = rest > ROUNDING ? 1 / sqrt(rest) : 0;
        rows[i][0] = cross * inverses[i];
        bounds[i] = bounds[i - 1] - rows[i][0] * rows[i][0];
    }
}

/* Takes order[i], and leaves open what is listed before it. */
static void branch(const Branch *node, const size_t *order, size_t i, Branch *child)
{
    const size_t pivot = order[i];
    child->taken = node->taken + 1;
    child->size = i;
    child->members = node->members | node->bits[pivot];
    for (size_t a = 0; a < i; a++) {
        const double share = entry(node, order[a], pivot) / node->gram[pivot][pivot];
        child->bits[a] = node->bits[order[a]];
        for (size_t b = 0; b <= a; b++) {
            child->gram[a][b] =
                entry(node, order[a], order[b]) - share * entry(node, order[b], pivot);
        }
    }
}

static void offer(Subsets *subsets, size_t size, uint32_t members, double error)
{
    for (; size < SIZE && error < subsets->errors[size] - MARGIN; size++) {
        subsets->members[size] = members;
        subsets->errors[size] = error;
    }
}

static bool search(const Branch *node, Subsets *subsets, Job *job, Error *error)
{
    size_t order[SIZE];
    const size_t count = list_columns(node, order);
    for (size_t i = count; i-- > 1;) {
        const double *row = node->gram[order[i]];
        offer(subsets, node->taken + 1, node->members | node->bits[order[i]],
              node->gram[0][0] - row[0] * row[0] / row[order[i]]);
    }
    size_t next = node->taken + 2; /* the larger sizes are harder still to beat */
    while (next < SIZE && !subsets->wanted[next]) {
        next++;
    }
    if (next >= SIZE) {
        return true;
    }
    double bounds[SIZE] = {0};
    find_bounds(node, order, count, bounds);
    for (size_t i = count - 1; i > 1 && fmax(bounds[i], 0) < subsets->errors[next] - MARGIN; i--) {
        Branch child;
        branch(node, order, i, &child);
        if (!job_check(job, error) || !search(&child, subsets, job, error)) {
            return false;
        }
    }
    return true;
}

bool best_subsets(Matrix gram, Subsets *subsets, Job *job, Error *error)
{
    Branch root = {.size = gram.columns};
    for (size_t i = 0; i < root.size; i++) {
        const size_t a = i ? i - 1 : root.size - 1;
        root.bits[i] = UINT32_C(1) << a;
        for (size_t j = 0; j <= i; j++) {
            const size_t b = j ? j - 1 : root.size - 1;
            const double lengths =
                sqrt(matrix_column(gram, a)[a]) * sqrt(matrix_column(gram, b)[b]);
            root.gram[i][j] = lengths > 0 ? matrix_column(gram, a)[b] / lengths : 0;
        }
    }
    for (size_t size = 0; size < SIZE; size++) {
        subsets->members[size] = 0;
        subsets->errors[size] = root.gram[0][0];
    }
    return search(&root, subsets, job, error);
}
