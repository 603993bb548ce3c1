#include "command/derived.h"
#include "command/recovery/replay.h"
#include "command/results/figures.h"
#include "command/results/output_kind.h"
#include "data/read/origin.h"
#include "pipeline/io/model_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* A bad destination is refused before the fit, which may be long. */
static bool write_model(Call *call, const char *path)
{
    OutFile file = {0};
    TrainedModel trained = {0};
    const bool ok = call_open_output(call, path, &file) &&
                    (!isatty(fileno(file.stream)) ||
                     FAIL(call->error, "a model is not text for a terminal; name a file")) &&
                    call_trained_model(call, &trained) && job_check(call->job, call->error) &&
                    model_file_write(&trained, file.stream, call->error) &&
                    outfile_commit(&file, call->error);
    trained_model_free(&trained);
    outfile_discard(&file);
    return ok;
}

static bool save_model(Call *call, const char *path)
{
    if (!write_model(call, path)) {
        return false;
    }
    Text model = {0}, file = {0};
    spec_format_label(call->state->spec, &model);
    words_quote(&file, path);
    report_line(call->report,
                "saved %s, fitted to all the rows in use; score new rows with "
                "`predict FILE model=%s`",
                model.chars, file.chars);
    text_free(&model);
    text_free(&file);
    return true;
}

/* The last evaluation of the present data, or NULL. Scoring another file is not one. */
static const Run *last_evaluation(const Call *call)
{
    for (size_t i = workspace_run_count(call->workspace); i-- > 0;) {
        const Run *run = workspace_run_at(call->workspace, i);
        if (!text_equal(run->report->command, "predict") &&
            replay_same_source(run->state, call->state)) {
            return run;
        }
    }
    return NULL;
}

static void add_evaluation(const Run *run, Strings *lines)
{
    const Scheme *scheme = &run->state->scheme;
    const bool sets_scheme = text_equal(run->report->command, scheme_name(scheme->kind));
    const Value *positive = report_find_field(run->report, "positive");
    const Command *command = command_find(run->report->command, &(Error){0});
    const char *rerun = command ? command->rerun : NULL;
    replay_changes(NULL, sets_scheme || rerun ? run->state : run->before,
                   (ReplayOptions){.spell_out = true,
                                   .positive = positive ? positive->text : NULL,
                                   .skip_scheme = sets_scheme},
                   lines);
    Text written = {0};
    scheme_spell_out(scheme, run->state->table, &written);
    char *statement = replay_statement(rerun ? rerun : run->report->statement, NULL);
    strings_add(lines, "%s", sets_scheme ? written.chars : statement);
    free(statement);
    text_free(&written);
    figures_pin(run, lines);
}

static bool write_script(Call *call, const char *path, FILE *stream)
{
    const Table *table = call->state->table;
    const Run *run = last_evaluation(call);
    Strings lines = {0};
    if (run) {
        add_evaluation(run, &lines);
    }
    replay_changes(run ? run->state : NULL, call->state, (ReplayOptions){.spell_out = true},
                   &lines);
    (void)fputs("#!/usr/bin/env -S fitscope -f\n", stream);
    for (size_t i = 0; i < lines.count; i++) {
        (void)fprintf(stream, "%s\n", lines.items[i]);
        if (i == 0 && table->origin) {
            (void)fprintf(stream, "checksum %08" PRIx32 "\n", table->checksum);
        }
    }
    strings_free(&lines);
    if (run) {
        report_line(call->report, "saved %s, which reruns %s and checks its scores", path,
                    run->report->command);
    } else {
        report_line(call->report, "saved %s, which has no evaluation to rerun yet", path);
    }
    if (table->origin && table->origin->piped.bytes) {
        report_note(call->report,
                    "the data came through a pipe, so the script needs it piped in too");
    } else if (table->origin && !text_equal(table->name, origin_name(table->origin))) {
        report_note(call->report,
                    "the script loads the copy of piped data that `--resume` kept, which "
                    "will be removed in time; move %s somewhere safe",
                    table->origin->path);
    }
    return true;
}

static const OutputKind kinds[] = {
    {"model", "the model fitted to all rows in use, for `predict`", true, .create = save_model},
    {"script", "the commands that rebuild this state and check its scores", true,
     .write = write_script},
    {0},
};

static const char *kind_at(size_t index, const char **summary)
{
    return output_kind_at(kinds, index, summary);
}

static bool run_save(Call *call)
{
    return output_kind_run(call, kinds);
}

const Command save_command = {
    .name = "save",
    .usage = "model|script FILE",
    .summary = "keep the fitted model, or the commands that led here",
    .details = "A model file holds the preprocessing and derived columns too, so `predict` needs "
               "nothing else.\n\n"
               "A script spells out the present settings, defaults included, reruns the last "
               "evaluation of this data and asserts its test and training scores to about five "
               "digits (an mlp's to "
               "two). It says so if "
               "the data has changed. Relative paths stay relative.\n\n"
               "  save model prices.fsm\n"
               "  save script prices.fsc",
    .least_words = 2,
    .most_words = 2,
    .keyword = kind_at,
    .takes = TAKES_PATHS,
    .writes = true,
    .run = run_save,
};
