/* The `plot` command, and the list of its kinds. */
#include "command/plotting/draw.h"

#include "base/suggest.h"
#include "command/selection.h"
#include "data/distinct.h"

#include <stdlib.h>

extern const PlotKind fit_plot, fits_plot, scatter_plot, boundary_plot, residuals_plot, actual_plot,
    qq_plot, hist_plot, confusion_plot, roc_plot, pr_plot, ks_plot, calibration_plot, scores_plot,
    loss_plot, oob_plot, coef_plot, path_plot, forecast_plot, threshold_plot, lift_plot;

const PlotKind *const plot_kinds[] = {
    &boundary_plot,    &fit_plot,  &forecast_plot, &residuals_plot, &confusion_plot,
    &actual_plot,      &roc_plot,  &pr_plot,       &threshold_plot, &lift_plot,
    &calibration_plot, &ks_plot,   &fits_plot,     &scores_plot,    &coef_plot,
    &path_plot,        &loss_plot, &oob_plot,      &qq_plot,        &hist_plot,
    &scatter_plot,     NULL,
};

static bool suits_task(const PlotKind *kind, const State *state)
{
    return state->target.task == TASK_REGRESSION ? kind->regression : kind->classification;
}

static bool suits_model(const PlotKind *kind, const State *state)
{
    return (!kind->suits_model || kind->suits_model(state->spec)) &&
           (!kind->suits_state || kind->suits_state(state));
}

static bool has_only_text(const State *state)
{
    const Table *table = state->table;
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(state, uses);
    size_t texts = 0, others = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        *(table->columns[c]->type == COLUMN_TEXT ? &texts : &others) += uses[c].selected;
    }
    free(uses);
    return texts > 0 && others == 0;
}

bool plot_kind_suits(const PlotKind *kind, const State *state)
{
    return state->table && suits_task(kind, state) && suits_model(kind, state) &&
           !(kind->along_features && has_only_text(state)) &&
           (!kind->two_classes || distinct_is_pair(state->table->columns[state->target.column]));
}

static const char *kind_at(size_t index, const char **summary)
{
    if (index + 1 >= COUNT_OF(plot_kinds)) {
        return NULL;
    }
    *summary = plot_kinds[index]->summary;
    return plot_kinds[index]->name;
}

static const PlotKind *find_kind(const Call *call)
{
    const char *names[COUNT_OF(plot_kinds)] = {NULL};
    for (size_t i = 0; plot_kinds[i]; i++) {
        if (call->words.count == 0 && plot_kind_suits(plot_kinds[i], call->state)) {
            return plot_kinds[i];
        }
        names[i] = plot_kinds[i]->name;
    }
    size_t index = 0;
    return suggest_choose(call->words.items[0].text, names, "plot", &index, call->error)
               ? plot_kinds[index]
               : NULL;
}

static bool check_request(const Call *call, const PlotKind *kind)
{
    const State *state = call->state;
    if (!suits_task(kind, state)) {
        return FAIL(call->error, "`plot %s` needs %s; for this one try %s", kind->name,
                    kind->regression ? "a numeric target" : "a target with classes",
                    kind->regression ? "`plot confusion` or `plot roc`"
                                     : "`plot residuals` or `plot actual`");
    }
    if (!suits_model(kind, state)) {
        return FAIL(call->error, "`plot %s` needs %s", kind->name, kind->needs);
    }
    if (call->words.count > kind->most_columns + 1) {
        return FAIL(call->error, "`plot %s` takes %s; see `help plot`", kind->name,
                    kind->most_columns == 0 ? "no column" : "one column at most");
    }
    return true;
}

static bool run_plot(Call *call)
{
    const PlotKind *kind = find_kind(call);
    if (!kind || !check_request(call, kind)) {
        return false;
    }
    size_t columns[] = {NO_COLUMN, NO_COLUMN};
    for (size_t i = 1; i < call->words.count; i++) {
        if (!table_find(call->state->table, call->words.items[i].text, &columns[i - 1],
                        call->error)) {
            return false;
        }
    }
    const bool ok = kind->draw ? kind->draw(call, columns)
                               : draw_held_out(call, columns[0], kind->draw_held_out);
    if (!ok) {
        report_drop_blocks(call->report);
    }
    return ok;
}

const Command plot_command = {
    .name = "plot",
    .usage = "[KIND [COL [COL]]]",
    .summary = "draw the data, the fit or its held-out errors",
    .details =
        "Without a kind it draws `fit`, or `boundary` for classes. `fit`, `fits`, `residuals` and "
        "`hist` take one column, and `scatter` and `boundary` two. Columns that are not named "
        "are the features most associated with the target, numbers before categories.\n\n"
        "`fit` and `boundary` show the model fitted to all rows in use; but under a single "
        "holdout, `fit` shows the one fitted to the training rows, and marks the held-out rows. "
        "It averages the predictions over a sample of rows as the column varies (partial "
        "dependence), and adds the true function of a generated table. `boundary` sets the other "
        "numbers to their linear trend on its two columns, and categories to their commonest "
        "level. Plots of held-out rows use the current scheme, and pool each row's first held-out "
        "prediction, so their auc may differ a little from the mean over the splits. `forecast` "
        "averages "
        "over whole weeks or days where the times are too many to draw; a short `holdout` shows "
        "the latest one by one.\n\n"
        "Points shade from . to @ as they overlap; a class's letter turns to a capital. What "
        "leaves the axes is marked ^ v < or > at the edge. `option glyphs=braille` draws finer, "
        "`option width= height=` sets the size, and `export plot` saves text or SVG.\n\n"
        "  plot fit bmi\n"
        "  plot boundary bill_length_mm flipper_length_mm",
    .most_words = 3,
    .keyword = kind_at,
    .takes = TAKES_COLUMNS,
    .needs_table = true,
    .shown = SHOWN_AS_PLOT,
    .run = run_plot,
};
