/* Fitting an axis to its room. A numeric one gives up a little of its length so that round
 * numbers fall exactly on cells, evenly spaced: on a few rows, anything else misleads. */
#include "render/axis.h"

#include "base/unicode.h"

#include <stdio.h>
#include <string.h>

/* Ticks every `step` of value, which is every `gap` cells. */
typedef struct {
    double step, gap;
    double first; /* the value at cell 0, in units of step / gap */
} Ruler;

static int decimals_of(double step)
{
    int decimals = MAX(-(int)floor(log10(step) + 1e-9), 0);
    const double leading = step * pow(10, decimals);
    return decimals + (fabs(leading - round(leading)) > 1e-6 * leading ? 1 : 0);
}

/* `size` is the largest on the axis, so that all its labels take one form. */
static NumberText linear_label(double value, double step, double size)
{
    NumberText text = {"0"};
    if (fabs(value) < step / 2) {
        return text;
    }
    const int thousands = size >= 1e4 ? (int)floor(log10(size) / 3) : 0;
    const double unit = pow(1000, thousands);
    const int digits = (int)(floor(log10(fabs(value)) + 1e-9) - floor(log10(step) + 1e-9)) + 2;
    if (size >= 1e15 || size < 1e-3) {
        snprintf(text.chars, sizeof text.chars, "%.*g", MIN(MAX(digits, 1), 17), value);
    } else if (thousands > 0 && decimals_of(step / unit) <= 2) {
        snprintf(text.chars, sizeof text.chars, "%.*f%c", decimals_of(step / unit), value / unit,
                 " kMGT"[thousands]);
    } else {
        snprintf(text.chars, sizeof text.chars, "%.*f", MIN(decimals_of(step), 17), value);
    }
    return text;
}

static NumberText log_label(double value)
{
    NumberText text;
    const int exponent = (int)floor(fmin(fmax(log10(value), -308), 308) + 1e-9);
    if (exponent < -3 || exponent > 4) {
        snprintf(text.chars, sizeof text.chars, "%.0fe%d", value / pow(10, exponent), exponent);
    } else {
        snprintf(text.chars, sizeof text.chars, "%g", value);
    }
    return text;
}

size_t axis_label_width(const Axis *axis)
{
    size_t width = 0;
    for (size_t i = 0; i < axis->tick_count; i++) {
        width = MAX(width, unicode_width(tick_label(&axis->ticks[i])));
    }
    return width;
}

static PlotRange scaled_range(const Domain *domain)
{
    return domain->log ? (PlotRange){log10(domain->low), log10(domain->high)}
                       : (PlotRange){domain->low, domain->high};
}

/* The widest spacing of this step that still shows the whole range. */
static Ruler stretch(PlotRange range, double step, double cells)
{
    Ruler ruler = {.step = step, .gap = floor(step / (range.high - range.low) * cells)};
    double spare = -1;
    for (; ruler.gap >= 1; ruler.gap--) {
        ruler.first = floor(range.low / step * ruler.gap + 0.5);
        spare = cells - 1 - (ceil(range.high / step * ruler.gap - 0.5) - ruler.first);
        if (spare >= 0) {
            break;
        }
    }
    const double centred = ruler.first - floor(spare / 2);
    ruler.first = ruler.first >= 0 ? fmax(centred, 0) : centred;
    return ruler;
}

static double label_letters(const Domain *domain, double step)
{
    if (domain->log) {
        return 5;
    }
    const double size = fmax(fabs(domain->low), fabs(domain->high));
    return (double)MAX(strlen(linear_label(floor(domain->low / step) * step, step, size).chars),
                       strlen(linear_label(ceil(domain->high / step) * step, step, size).chars));
}

/* Higher for filling the room, with two or more ticks at about the ideal gap; and, on
 * an axis of shares, for a tick at 1. */
static double merit(const Ruler *ruler, const Domain *domain, const AxisRoom *room)
{
    const PlotRange range = scaled_range(domain);
    const double cells = (double)room->cells;
    const double ticks =
        floor((ruler->first + cells - 1) / ruler->gap) - ceil(ruler->first / ruler->gap) + 1;
    const double needed = room->least_gap + room->letter * label_letters(domain, ruler->step);
    const bool ends_ticked =
        range.low == 0 && range.high == 1 && fmod(1 + 1e-9, ruler->step) < 1e-6;
    const double filled = (range.high - range.low) / ruler->step * ruler->gap / cells;
    return (ends_ticked ? 2.3 * filled : filled) -
           0.25 * fabs(log(ruler->gap / fmax(room->ideal_gap, needed))) - (ticks < 2 ? 2 : 0) -
           (ticks < 3 ? 0.1 : 0) - (ruler->gap < needed ? 1 : 0);
}

static Ruler best_ruler(const Domain *domain, const AxisRoom *room)
{
    static const struct {
        double leading, oddness;
    } steps[] = {{1, 0}, {2, 0}, {5, 0}, {2.5, 0.07}, {4, 0.12}, {3, 0.15}, {1.5, 0.25}};
    const PlotRange range = scaled_range(domain);
    const int top = (int)floor(log10(range.high - range.low));
    Ruler best = {0};
    double best_merit = -INFINITY;
    for (int exponent = top - 2; exponent <= top + 1; exponent++) {
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            const double step = steps[i].leading * pow(10, exponent);
            const Ruler ruler = stretch(range, step, (double)room->cells);
            if (ruler.gap < 1 || ((domain->whole || domain->log) && step != floor(step))) {
                continue;
            }
            const double found = merit(&ruler, domain, room) - steps[i].oddness;
            if (found > best_merit) {
                best_merit = found;
                best = ruler;
            }
        }
    }
    return best;
}

static void fit_ruler(Axis *axis, const Domain *domain, const Ruler *ruler)
{
    axis->scale = ruler->gap / ruler->step;
    axis->shift = ruler->first;
    const double size = fmax(fabs(domain->low), fabs(domain->high));
    const bool share = domain->high <= 1 && domain->high > 0.5; /* so a tick past 1 would be odd */
    for (int i = 0; i < TICK_LIMIT; i++) {
        const double value = (ceil(ruler->first / ruler->gap) + i) * ruler->step;
        if (value * axis->scale - axis->shift > (double)axis->cells) {
            break;
        }
        if (domain->log) {
            axis_add_tick(axis, pow(10, value), log_label(pow(10, value)), NULL);
        } else if (!share || value < 1 + ruler->step / 2) {
            axis_add_tick(axis, value, linear_label(value, ruler->step, size), NULL);
        }
    }
}

static void fit_names(Axis *axis, const Strings *labels, const AxisRoom *room)
{
    axis->named = true;
    axis->log = false;
    axis->scale = (double)axis->cells / (double)labels->count;
    axis->shift = 0.5 - axis->scale / 2;
    size_t letters = 0;
    for (size_t i = 0; i < labels->count; i++) {
        letters = MAX(letters, MIN(unicode_width(labels->items[i]), 4));
    }
    const double needed = room->letter > 0 ? room->letter * (double)(letters + 1) : room->least_gap;
    const size_t stride = MAX((size_t)ceil(needed / axis->scale), 1 + labels->count / TICK_LIMIT);
    for (size_t i = 0; i < labels->count; i += stride) {
        axis_add_tick(axis, (double)i, (NumberText){""}, labels->items[i]);
    }
}

static void tick_within_decades(Axis *axis, PlotRange range)
{
    static const double leading[] = {1, 2, 5};
    for (int exponent = (int)floor(range.low); exponent <= (int)range.high; exponent++) {
        for (size_t i = 0; i < COUNT_OF(leading); i++) {
            const double value = leading[i] * pow(10, exponent);
            axis_add_tick(axis, value, log_label(value), NULL);
        }
    }
}

void axis_fit(Axis *axis, const Domain *domain, const AxisRoom *room)
{
    const PlotRange range = scaled_range(domain);
    axis->cells = room->cells;
    axis->log = domain->log;
    axis->named = false;
    axis->spread = domain->labels || domain->discrete ? 0.6 : 0;
    axis->tick_count = 0;
    axis->scale = ((double)room->cells - 0.5) / (range.high - range.low);
    axis->shift = range.low * axis->scale + 0.25;
    if (domain->labels) {
        fit_names(axis, domain->labels, room);
    } else if (domain->log && axis->scale > 2 * room->ideal_gap) {
        tick_within_decades(axis, range);
    } else if (!domain->dates || !axis_tick_dates(axis, domain, room)) {
        const Ruler ruler = best_ruler(domain, room);
        if (ruler.gap >= 1) {
            fit_ruler(axis, domain, &ruler);
        }
    }
}
