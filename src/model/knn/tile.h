/* Single-precision scores of queries against a tile of points. A score is the squared distance less
 * the query's own squared length: the point's, less twice their product. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A tile is stored as [panel][column, then squared length][place in the panel]. */
enum { TILE_POINTS = 256, PANEL_POINTS = 32, QUERY_BLOCK = 48 };

/* Writes scores[query][place] for `count` queries, each given as -2 times its values. Both arrays
 * are QUERY_BLOCK queries long, and the rest of them are scratch. There is at least one column. */
void tile_score(const float *tile, size_t columns, const float **queries, size_t count,
                float *scores);

/* Lists the positions in `scores` that are under their query's limit, and returns how many. */
size_t tile_hits(const float *scores, const float *limits, size_t count, uint16_t *hits);
