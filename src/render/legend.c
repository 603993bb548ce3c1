/* Each series' pen, and the legend that explains them. */
#include "render/figure.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SOLID = 0xff, DASHED = 0x33, DOTTED = 0x11, THIN_BAR = 0x36 };
enum { MOST_INITIALS = 200 }; /* series to search for them */
enum { ENTRY_GAP = 2, AMPLE_NAME = 16, SHORTEST_NAME = 5 };

static const char OFF_SCALE[] = "off scale";

Style series_style(const Series *series)
{
    static const Style styles[] = {
        [ROLE_DATA] = STYLE_TRAIN,  [ROLE_TRAIN] = STYLE_TRAIN, [ROLE_TEST] = STYLE_TEST,
        [ROLE_MODEL] = STYLE_MODEL, [ROLE_TRUTH] = STYLE_TRUTH, [ROLE_GUIDE] = STYLE_FAINT,
        [ROLE_BOUND] = STYLE_TEST,
    };
    return series->role == ROLE_GROUP ? (Style)(STYLE_GROUP + series->group % STYLE_GROUP_COUNT)
                                      : styles[series->role];
}

static bool is_named_group(const Series *series)
{
    return series->role == ROLE_GROUP && *series->name != '\0';
}

/* The bytes with which every group's name starts: those of "class_", or none. */
static size_t shared_prefix(const Plot *plot)
{
    const char *first = NULL;
    size_t shared = SIZE_MAX;
    for (size_t i = 0; i < plot->series_count; i++) {
        const char *name = plot->series[i]->name;
        if (is_named_group(plot->series[i])) {
            first = first ? first : name;
            size_t same = 0;
            while (same < shared && name[same] != '\0' && name[same] == first[same]) {
                same++;
            }
            shared = same;
        }
    }
    return shared;
}

/* The first letter to differ, where there are three or more groups and each has its own; else 0. */
static char group_initial(const Plot *plot, size_t group)
{
    const size_t prefix = shared_prefix(plot);
    bool taken[128] = {false};
    size_t groups = 0;
    char found = 0;
    for (size_t i = 0; i < plot->series_count; i++) {
        const Series *series = plot->series[i];
        if (!is_named_group(series)) {
            continue;
        }
        const int initial = tolower((unsigned char)series->name[prefix]);
        if (initial >= 128 || !isalnum(initial) || taken[initial]) {
            return 0;
        }
        taken[initial] = true;
        groups++;
        if (series->group == group) {
            found = (char)initial;
        }
    }
    return (char)(groups > 2 ? found : 0);
}

Pen group_pen(const Plot *plot, size_t group)
{
    static const char letters[DISTINCT_GROUPS + 1] = "oxszcwunaekmbdfghpqrty";
    static const char textures[] = " .-:'~,`_\"=;";
    const char initial =
        (char)(plot->series_count <= MOST_INITIALS ? group_initial(plot, group) : 0);
    return (Pen){
        .style = (Style)(STYLE_GROUP + group % STYLE_GROUP_COUNT),
        .glyph = (char)(initial ? initial : letters[group % (sizeof letters - 1)]),
        .texture = textures[group % (sizeof textures - 1)],
        .dash = SOLID,
        .lettered = true,
    };
}

Pen series_pen(const Plot *plot, const Series *series)
{
    static const Pen pens[] = {
        [ROLE_DATA] = {.glyph = '#', .dash = SOLID},
        [ROLE_TRAIN] = {.glyph = '+', .dash = DASHED},
        [ROLE_TEST] = {.glyph = 'o', .dash = SOLID},
        [ROLE_MODEL] = {.glyph = '*', .dash = SOLID},
        [ROLE_TRUTH] = {.glyph = '~', .dash = DASHED},
        [ROLE_BOUND] = {.glyph = '=', .dash = DASHED},
        [ROLE_GUIDE] = {.glyph = '-', .dash = DOTTED},
    };
    if (series->role == ROLE_GROUP) {
        return group_pen(plot, series->group);
    }
    Pen pen = pens[series->role];
    pen.style = series_style(series);
    if (series->shape == SERIES_BARS || series->shape == SERIES_BINS) {
        pen.glyph = series->role == ROLE_TRAIN ? '=' : '#';
        pen.dash = series->role == ROLE_TRAIN ? THIN_BAR : SOLID;
    }

    /* Only the first cloud of points is shaded; others would be taken for part of it. */
    for (size_t i = 0; series->shape == SERIES_POINTS && plot->series[i] != series; i++) {
        if (plot->series[i]->shape == SERIES_POINTS) {
            pen.glyph = series->role == ROLE_MODEL ? '*' : 'x';
            pen.lettered = true;
        }
    }
    return pen;
}

static NumberText swatch(const Figure *figure, const Series *series)
{
    const Pen pen = series_pen(figure->plot, series);
    const bool dotted = figure->braille && !pen.lettered;
    NumberText text = {{pen.glyph}};
    if (series->shape == SERIES_POINTS && pen.lettered && plot_has(figure->plot, SERIES_REGIONS)) {
        return pen.texture == ' ' ? text : (NumberText){{pen.texture, pen.glyph, pen.texture}};
    }
    if (series->shape == SERIES_POINTS && !pen.lettered) {
        return dotted ? (NumberText){"\u2821"} : (NumberText){".:o"};
    }
    if (series->shape == SERIES_LINE && dotted) {
        return pen.dash == SOLID    ? (NumberText){"\u2812\u2812\u2812"}
               : pen.dash == DASHED ? (NumberText){"\u2812 \u2812"}
                                    : (NumberText){"\u2802 \u2802"};
    }
    if (dotted) {
        return pen.dash == SOLID ? (NumberText){"\u28ff"} : (NumberText){"\u2836"};
    }
    return text;
}

/* Entries flowing left to right over some rows. */
typedef struct {
    long column, row, last_row;
    long width, name_limit;
    Canvas *canvas; /* NULL only measures */
    bool terse;     /* guides go unexplained */
    size_t left_out;
} Flow;

static void flow_entry(Flow *flow, const char *sample, Style style, const char *name)
{
    const long lead = text_cells(sample) + (*name != '\0');
    const long cells = lead + MIN(text_cells(name), flow->name_limit);
    if (flow->column + cells > flow->width && flow->row < flow->last_row) {
        flow->row++;
        flow->column = 0;
    }
    if (flow->left_out > 0 || flow->column + cells > flow->width) {
        flow->left_out++;
        return;
    }
    if (flow->canvas) {
        canvas_text(flow->canvas, flow->column, flow->row, sample, lead, style);
        if (style >= STYLE_GROUP) {
            canvas_label(flow->canvas, flow->column + lead, flow->row, name, cells - lead);
        } else {
            canvas_text(flow->canvas, flow->column + lead, flow->row, name, cells - lead,
                        STYLE_PLAIN);
        }
    }
    flow->column += cells + ENTRY_GAP;
}

/* A class such as 3 is its own mark, and is not said twice. A model with too long a name goes by
 * its kind, as some of its parameters would pass for all. The caller frees the result. */
static char *entry_name(const Plot *plot, const Series *series, long limit)
{
    const char *name = series->name;
    if (series->role == ROLE_MODEL && strchr(name, '=') && text_cells(name) > limit) {
        return mem_substring(name, strcspn(name, " "));
    }
    const bool own_mark = series->role == ROLE_GROUP && strcspn(name, " ") == 1 &&
                          *name == series_pen(plot, series).glyph;
    return mem_string(own_mark ? name + 1 + (name[1] == ' ') : name);
}

static Flow flow_legend(const Figure *figure, const char *name, Flow flow)
{
    const Plot *plot = figure->plot;
    const long named = MIN(text_cells(name), MAX(flow.name_limit, flow.width / 4));
    if (flow.canvas) {
        canvas_text(flow.canvas, 0, flow.row, name, named, STYLE_PLAIN);
    }
    flow.column += named > 0 ? named + ENTRY_GAP + 1 : 0;
    for (size_t i = 0; i < plot->series_count; i++) {
        const Series *series = plot->series[i];
        if (legend_lists(plot, i) && !(flow.terse && series->role == ROLE_GUIDE)) {
            char *entry = entry_name(plot, series, flow.name_limit);
            flow_entry(&flow, swatch(figure, series).chars, series_style(series), entry);
            free(entry);
        }
    }
    if (figure->off_scale && flow.left_out == 0) {
        flow_entry(&flow, (const char[]){figure->off_scale, '\0'}, STYLE_PLAIN, OFF_SCALE);
    }
    return flow;
}

long legend_rows(const Figure *figure, const char *name, long most)
{
    const long width = figure->canvas.width;
    const Flow flow =
        flow_legend(figure, name, (Flow){.last_row = most - 1, .width = width, .name_limit = 28});
    return flow.row + (flow.column > 0 || flow.left_out > 0 ? 1 : 0);
}

/* To fit, it gives up guides, the ends of long names, the name at its left, and more of the ends.
 */
void legend_draw(Figure *figure, const char *name, long row, long rows)
{
    const long width = figure->canvas.width;
    Flow start = {.row = row, .last_row = row + rows - 1, .width = width, .name_limit = width};
    Flow trial = flow_legend(figure, name, start);
    while (trial.left_out > 0 && start.name_limit > SHORTEST_NAME) {
        start.terse = true;
        if (start.name_limit == AMPLE_NAME && *name != '\0' && rows == 1 &&
            legend_entries(figure->plot) > 2) {
            name = "";
        } else {
            start.name_limit--;
        }
        trial = flow_legend(figure, name, start);
    }
    if (trial.left_out > 0) {
        start.width -= (long)sizeof "...";
    } else if (trial.row == row) {
        start.column = width - (trial.column - ENTRY_GAP); /* flush right */
    }
    start.canvas = &figure->canvas;
    const Flow drawn = flow_legend(figure, name, start);
    if (drawn.left_out > 0) {
        canvas_text_before(&figure->canvas, width, start.last_row, "...", width, STYLE_FAINT);
    }
}
