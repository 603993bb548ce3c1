/* What the commands that study many candidates have in common. */
#pragma once

#include "command/resampling/scores.h"
#include "eval/sweep.h"

/* The rows for these candidates, which are the complete ones if any asks for that; and a study of
 * them. */
const Dataset *lab_dataset(Call *call, const Candidates *candidates);
bool lab_study(Call *call, const Candidates *candidates, Study *study);

/* Keeps a finished study's scores as a search. The second gives a shallow copy of one evaluation,
 * corrected for every search that its settings led, and how many they were the best of. */
void lab_record(const Call *call, const Study *study, const Evaluations *results);
Evaluation lab_corrected(const Call *call, const Dataset *data, const Spec *spec,
                         const Evaluation *evaluation, size_t *searched);

/* The columns of a table of scores, and a row's cells for them. `ends` holds the interval. */
enum { SCORE_COLUMNS = 6 };
void lab_score_columns(const State *state, GridColumn columns[SCORE_COLUMNS]);
void lab_score_cells(const Score *score, Value cells[SCORE_COLUMNS], double ends[2]);

/* Adds the notes of one candidate's fits, and that on duplicates. */
void lab_notes(const Call *call, const Evaluation *evaluation);

/* Notes what failed, and how far a stopped study got. `noun` names a label: "max_depth=". */
void lab_note_gaps(Report *report, const Evaluations *results, const char *noun,
                   const Strings *labels);

/* After a search over the usual degrees: says so if `best` is at their end and a higher one might
 * do better. */
void lab_note_next_degree(Call *call, const Spec *best);

/* A parameter's value as a number where it is one, else as its text. */
Value lab_value(const Spec *spec, const char *param);

/* How a table shows these values: as typed, unless a range has given them many digits. */
Show lab_show(const Strings *values);

/* The `set` command that gives these parameters the spec's values. The caller frees it. */
char *lab_set_command(const Spec *spec, const Strings *params);

/* The current model at each value of one parameter. Start from {0}. */
typedef struct {
    const ParamSpec *param;
    Strings values;
    bool usual; /* the values were not given */
    Candidates candidates;
} Sweep;

/* From the words [PARAM [VALUES]]; without them, up to `most` values of the complexity parameter.
 */
bool sweep_read(Call *call, size_t most, Sweep *sweep);
NumberText sweep_value_shown(const Sweep *sweep, size_t point);
void sweep_free(Sweep *sweep);
