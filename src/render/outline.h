/* Facts about a plot on which its text and its SVG must agree. */
#pragma once

#include "report/plot.h"

bool plot_has(const Plot *plot, SeriesShape shape);
size_t plot_points(const Plot *plot); /* in all its series of points */
double bins_width(const Series *bins);

/* The first series of each name is in the legend. */
bool legend_lists(const Plot *plot, size_t index);
size_t legend_entries(const Plot *plot);

/* Over points by category, a line is drawn as a level that reaches this far either side of each. */
bool plot_has_levels(const Plot *plot, const Series *line);
#define LEVEL_REACH 0.35
