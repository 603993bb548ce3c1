/* Each round of a scheme (a repeat, a replicate) gives every row a mark, from which its splits
 * are read. */
#pragma once

#include "base/random.h"
#include "data/split.h"

/* Which marks one split holds out, and which it trains on. */
typedef struct {
    uint32_t test_from, test_below;
    uint32_t train_below, train_from; /* either side of the held-out ones */
} MarkCut;

static inline MarkCut cut_of_fold(size_t fold)
{
    const uint32_t mark = (uint32_t)fold;
    return (MarkCut){mark, mark + 1, mark, mark + 1};
}

/* A holdout's marks. */
enum { MARK_TEST, MARK_UNUSED, MARK_TRAIN };
#define HOLDOUT_CUT ((MarkCut){MARK_TEST, MARK_UNUSED, 0, MARK_TRAIN})

/* Refuses a scheme that marks_draw() could not deal on these rows. */
bool marks_can_draw(const Scheme *scheme, const Dataset *data, Error *error);

/* The next round from the twister: fold numbers, a holdout's marks, or times drawn. */
bool marks_draw(const Scheme *scheme, const Dataset *data, Twister *twister, uint32_t *marks,
                Error *error);

/* Gives each group, taken in about this order, one of the sides, which are to have these shares of
 * every class. There are no more sides than groups, and none stays empty. */
bool groups_stratify(const Dataset *data, const uint32_t *order, const double *shares, size_t sides,
                     uint32_t *marks, Error *error);

/* Places in the order of time, with one cut for each fold, for the holdout, or for each of the
 * latest times. It sets *count, which starts as the room in `cuts`. */
bool marks_by_time(const Scheme *scheme, const Dataset *data, uint32_t *marks, MarkCut *cuts,
                   size_t *count, Error *error);

/* From column=: a holdout's marks, or fold numbers. Rows with no level are in no fold. */
bool marks_by_level(const Scheme *scheme, const Dataset *data, uint32_t *marks, Error *error);
bool marks_by_part(const Dataset *data, uint32_t *marks, size_t *folds, Error *error);
