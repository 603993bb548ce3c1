#include "render/outline.h"

bool plot_has(const Plot *plot, SeriesShape shape)
{
    for (size_t i = 0; i < plot->series_count; i++) {
        if (plot->series[i]->shape == shape) {
            return true;
        }
    }
    return false;
}

size_t plot_points(const Plot *plot)
{
    size_t total = 0;
    for (size_t i = 0; i < plot->series_count; i++) {
        total += plot->series[i]->shape == SERIES_POINTS ? plot->series[i]->count : 0;
    }
    return total;
}

double bins_width(const Series *bins)
{
    return bins->count > 1 ? bins->x[1] - bins->x[0] : 1;
}

bool legend_lists(const Plot *plot, size_t index)
{
    const char *name = plot->series[index]->name;
    for (size_t i = 0; *name != '\0' && i < index; i++) {
        if (text_equal(plot->series[i]->name, name)) {
            return false;
        }
    }
    return *name != '\0';
}

size_t legend_entries(const Plot *plot)
{
    size_t count = 0;
    for (size_t i = 0; i < plot->series_count; i++) {
        count += legend_lists(plot, i);
    }
    return count;
}

bool plot_has_levels(const Plot *plot, const Series *line)
{
    return plot->labels.count > 0 && line->role != ROLE_GUIDE && plot_has(plot, SERIES_POINTS);
}
