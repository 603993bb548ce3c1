/* The best of many scores is partly luck. This measures how much, without refitting. */
#pragma once

#include "eval/evaluation.h"

/* The loss that choosing the least of these can be expected to have on new rows: the bootstrap bias
 * correction of Tsamardinos, Greasidou and Borboudakis (2018). All are on the same splits. It
 * overwrites the list. */
double optimism_corrected_loss(Losses *losses, size_t count);

/* Makes `score` worse by as much as goes with `optimism` in the loss that a search went by. Both
 * are of one evaluation, and may be the same. */
void optimism_remove(Score *score, const Metric *metric, const Losses *searched, double optimism);
