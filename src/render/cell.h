/* The text of one value in a table. */
#pragma once

#include "render/render.h"

enum { OWN_DECIMALS = -1 };

/* Three or four significant digits, with trailing zeros kept so that numbers alike look alike. */
NumberText number_shown(double value);

/* The decimals that suit all these cells, where their sizes are close; else OWN_DECIMALS. */
int cells_decimals(const Value *cells, size_t count, size_t stride);

NumberText number_in_column(double value, int decimals);

/* The caller frees it. */
char *cell_text(const Value *value, Show show, int decimals, bool braille);
