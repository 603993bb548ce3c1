/* Free text becomes the score of a ridge regression on its TF-IDF vector, cross-fitted, so that any
 * model can use it as a number. */
#include "pipeline/steps/type.h"

#include "base/random.h"
#include "base/unicode.h"
#include "num/sort.h"
#include "pipeline/cross_fit.h"
#include "pipeline/steps/tfidf.h"
#include "pipeline/steps/tokens.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The vectors have unit length, so one penalty suits most texts, and a few passes settle it. */
constexpr double PENALTY = 1.5;
constexpr int EPOCHS = 3;

enum { TELLING_WORDS = 12 };

typedef struct {
    Vocabulary vocabulary;
    size_t width;
    float *weights;        /* [term][score], each times its idf */
    ResponseScale *scales; /* [score] */
    char **telling;        /* [score][for, against]: lists of words, with `details` */
} TextScore;

static void choose(const Spec *, const Dataset *data, size_t *widths)
{
    for (size_t f = 0; f < data->feature_count; f++) {
        widths[f] = data->features[f].is_text ? step_score_count(data) : 0;
    }
}

static bool learn(const StepInput *input, const Feature *, void *state, Error *)
{
    ((TextScore *)state)->width = step_score_count(input->data);
    return true;
}

static size_t width(const void *state)
{
    return ((const TextScore *)state)->width;
}

static void name_column(const void *, const Dataset *data, const Feature *, size_t column,
                        Text *suffix, Feature *)
{
    text_add(suffix, ".words");
    if (data->class_count > 2) {
        text_add(suffix, "(%s)", data->classes[column]);
    }
}

ALWAYS_INLINE void sum_weights(const Documents *documents, size_t row, const float *weights,
                               size_t width, float *sums)
{
    memset(sums, 0, width * sizeof *sums);
    for (size_t at = documents->starts[row]; at < documents->starts[row + 1]; at++) {
        const float *own = weights + documents->terms[at] * width;
        for (size_t k = 0; k < width; k++) {
            sums[k] += own[k];
        }
    }
}

static void write_scores(const TextScore *text, const Documents *documents, const float *weights,
                         const Sample *rows, const Cells *columns)
{
    float sums[CLASS_LIMIT];
    for (size_t i = 0; i < rows->size; i++) {
        const size_t row = sample_row(rows, i);
        sum_weights(documents, row, weights, text->width, sums);
        for (size_t k = 0; k < text->width; k++) {
            columns[k].values[row] = text->scales[k].sd * sums[k] * documents->scales[row];
        }
    }
}

typedef struct {
    const StepInput *input;
    TextScore *text;
    Documents documents;
    const float *targets; /* [row][score], standardised */
    const Cells *columns;
    float *idf_squares; /* [term] */
    float *lengths;     /* [row]: squared, of its known terms */
} TextFit;

/* One step of coordinate descent on the dual (Hsieh and others, 2008), where w = X'a. */
ALWAYS_INLINE void descend(const TextFit *work, size_t row, float penalty, size_t width,
                           float *duals, float *weights)
{
    const Documents *documents = &work->documents;
    const float scale = (float)documents->scales[row];
    float steps[CLASS_LIMIT];
    sum_weights(documents, row, weights, width, steps);
    for (size_t k = 0; k < width; k++) {
        const float step =
            (work->targets[row * width + k] - scale * steps[k] - penalty * duals[k]) /
            (work->lengths[row] + penalty);
        duals[k] += step;
        steps[k] = step * scale;
    }
    for (size_t at = documents->starts[row]; at < documents->starts[row + 1]; at++) {
        const uint32_t term = documents->terms[at];
        for (size_t k = 0; k < width; k++) {
            weights[term * width + k] += steps[k] * work->idf_squares[term];
        }
    }
}

/* Rows come in random order, so the processor cannot guess them. */
ALWAYS_INLINE void fetch_ahead(const Documents *documents, const Sample *rows,
                               const uint32_t *order, size_t turn)
{
    if (turn + 4 < rows->size) {
        __builtin_prefetch(documents->starts + sample_row(rows, order[turn + 4]));
        const size_t *start = documents->starts + sample_row(rows, order[turn + 2]);
        for (size_t at = start[0]; at < start[1]; at += CACHE_LINE / sizeof *documents->terms) {
            __builtin_prefetch(documents->terms + at);
        }
    }
}

/* Minimises |y - Xw|^2 + PENALTY |w|^2 from weights of 0. */
static bool solve(const TextFit *work, const Sample *rows, float *weights, Job *job, Error *error)
{
    const size_t width = work->text->width;
    Arena arena = {0};
    float *duals = ARENA_ZEROED(&arena, float, rows->size *width);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, rows->size);
    bool ok = arena_ok(&arena, error);
    for (size_t i = 0; ok && i < rows->size; i++) {
        order[i] = (uint32_t)i;
    }
    Rng rng = {work->input->seed};
    for (int epoch = 0; ok && epoch < EPOCHS; epoch++) {
        rng_shuffle(&rng, order, rows->size);
        for (size_t turn = 0; ok && turn < rows->size; turn++) {
            const size_t i = order[turn];
            fetch_ahead(&work->documents, rows, order, turn);
            const float penalty = (float)(PENALTY / fit_weight(work->input->data, rows, i));
            if (width == 1) {
                descend(work, sample_row(rows, i), penalty, 1, duals + i, weights);
            } else {
                descend(work, sample_row(rows, i), penalty, width, duals + i * width, weights);
            }
            ok = turn % 1024 > 0 || job_check(job, error);
        }
    }
    arena_free(&arena);
    return ok;
}

static bool score_fold(void *context, size_t, const Split *split, Job *job, Error *error)
{
    const TextFit *work = context;
    const TextScore *text = work->text;
    float *weights = mem_zeroed(text->vocabulary.size, text->width * sizeof *weights, error);
    const bool ok = weights && solve(work, &split->train, weights, job, error);
    if (ok) {
        write_scores(text, &work->documents, weights, &split->test, work->columns);
    }
    free(weights);
    return ok;
}

static void measure_lengths(const TextFit *work)
{
    const Vocabulary *vocabulary = &work->text->vocabulary;
    const Documents *documents = &work->documents;
    for (size_t term = 0; term < vocabulary->size; term++) {
        work->idf_squares[term] = vocabulary->idf[term] * vocabulary->idf[term];
    }
    for (size_t row = 0; row < work->input->data->rows; row++) {
        sum_weights(documents, row, work->idf_squares, 1, &work->lengths[row]);
        work->lengths[row] *= (float)(documents->scales[row] * documents->scales[row]);
    }
}

/* Appends a term as the first training text that has it spells it. */
static void spell_term(const TextFit *work, const Feature *source, size_t row, uint32_t term,
                       Text *list)
{
    Tokens tokens = tokens_start(text_at(source, row));
    for (Token token; tokens_next(&tokens, &token);) {
        if (vocabulary_term(&work->text->vocabulary, token.hash) == term) {
            char *own = mem_substring(token.start, (size_t)(token.end - token.start));
            char *word = unicode_fold(own);
            text_add(list, "%s%s", list->length ? ", " : "", word);
            free(word);
            free(own);
            break;
        }
    }
    tokens_free(&tokens);
}

/* A term tells by its weight times the root of how many texts have it. */
static bool find_telling(const TextFit *work, const Feature *source, Arena *arena, Error *error)
{
    TextScore *text = work->text;
    const size_t terms = text->vocabulary.size;
    Arena scratch = {0};
    Row *example = ARENA_ARRAY(&scratch, Row, terms);
    double *texts = ARENA_ZEROED(&scratch, double, terms);
    double *force = ARENA_ARRAY(&scratch, double, terms);
    uint32_t *order = ARENA_ARRAY(&scratch, uint32_t, terms);
    text->telling = ARENA_ZEROED(arena, char *, 2 * text->width);
    bool ok = arena_ok(&scratch, error) && arena_ok(arena, error);
    for (size_t row = work->input->data->rows; ok && row-- > 0;) {
        for (size_t at = work->documents.starts[row]; at < work->documents.starts[row + 1]; at++) {
            example[work->documents.terms[at]] = (Row)row;
            texts[work->documents.terms[at]]++;
        }
    }
    for (size_t k = 0; ok && k < text->width; k++) {
        for (size_t term = 0; term < terms; term++) {
            force[term] = text->weights[term * text->width + k] * sqrt(texts[term] - 1);
        }
        ok = sort_order(force, terms, order, error) && job_check(work->input->job, error);
        for (size_t against = 0; ok && against < 2; against++) {
            Text list = {0};
            for (size_t i = 0; i < MIN(TELLING_WORDS, terms); i++) {
                const uint32_t term = order[against ? i : terms - 1 - i];
                if (against ? force[term] < 0 : force[term] > 0) {
                    spell_term(work, source, example[term], term, &list);
                }
            }
            text->telling[2 * k + against] =
                arena_copy(arena, text_chars(&list), list.length + 1, 1);
            text_free(&list);
        }
    }
    arena_free(&scratch);
    return ok && arena_ok(arena, error);
}

static bool fit_text(TextFit work, const Feature *source, const InnerFolds *folds, Arena *arena,
                     Error *error)
{
    const StepInput *input = work.input;
    TextScore *text = work.text;
    Arena scratch = {0};
    bool ok = tfidf_learn(source, input->data->rows, &text->vocabulary, &work.documents, arena,
                          &scratch, input->job, error);
    if (ok) {
        text->weights = ARENA_ZEROED(arena, float, text->vocabulary.size * text->width);
        work.idf_squares = ARENA_ARRAY(&scratch, float, text->vocabulary.size);
        work.lengths = ARENA_ARRAY(&scratch, float, input->data->rows);
        ok = arena_ok(arena, error) && arena_ok(&scratch, error);
    }
    if (ok) {
        measure_lengths(&work);
    }
    ok = ok && cross_fit(folds, score_fold, &work, &JOB_PART(input->job, 0), error) &&
         solve(&work, &input->sample, text->weights, input->job, error) &&
         (!input->details || find_telling(&work, source, arena, error));
    arena_free(&scratch);
    return ok;
}

static bool fit_transform(const StepInput *input, const StepPart *parts, size_t count,
                          Cells *const *cells, Arena *arena, Error *error)
{
    const Dataset *data = input->data;
    const size_t scores = step_score_count(data);
    Arena scratch = {0};
    InnerFolds folds;
    double *target = ARENA_ARRAY(&scratch, double, data->rows);
    float *targets = ARENA_ARRAY(&scratch, float, data->rows *scores);
    ResponseScale *scales = ARENA_ARRAY(arena, ResponseScale, scores);
    bool ok =
        arena_ok(arena, error) && arena_ok(&scratch, error) &&
        inner_folds(data, &input->sample, CROSS_FIT_FOLDS, input->seed, &scratch, &folds, error);
    for (size_t k = 0; ok && k < scores; k++) {
        scales[k] = step_read_target(input, k, target);
        for (size_t row = 0; row < data->rows; row++) {
            targets[row * scores + k] = (float)target[row];
        }
    }
    for (size_t p = 0; ok && p < count; p++) {
        const TextFit work = {input, parts[p].state, .targets = targets, .columns = cells[p]};
        work.text->scales = scales;
        ok = fit_text(work, &data->features[parts[p].source], &folds, arena, error);
    }
    arena_free(&scratch);
    return ok;
}

static bool transform(const void *state, const Feature *source, size_t rows, const Cells *columns,
                      Job *job, Error *error)
{
    const TextScore *text = state;
    Arena scratch = {0};
    Documents documents;
    const bool ok =
        tfidf_transform(&text->vocabulary, source, rows, &documents, &scratch, job, error);
    if (ok) {
        write_scores(text, &documents, text->weights, &(Sample){.size = rows}, columns);
    }
    arena_free(&scratch);
    return ok;
}

static void archive(void *state, const Dataset *data, const Feature *source, Archive *bytes,
                    Arena *arena)
{
    TextScore *text = state;
    text->width = step_score_count(data);
    archive_require(bytes, source->is_text);
    vocabulary_archive(&text->vocabulary, bytes, arena);
    ARCHIVE_ARRAY(bytes, arena, text->weights, text->vocabulary.size * text->width);
    if (archive_require(bytes, text->weights != nullptr) &&
        archive_structs(bytes, arena, (void *)&text->scales, text->width, sizeof *text->scales)) {
        for (size_t k = 0; k < text->width; k++) {
            archive_double(bytes, &text->scales[k].sd);
        }
    }
}

static void describe(const StepPart *parts, size_t count, const Dataset *data, Report *report)
{
    enum { SHOWN_CLASSES = 12 };
    static const GridColumn columns[] = {{.key = "name"}, {.key = "for"}, {.key = "against"}};
    Grid *grid = report_grid(report, "words", GRID_RECORDS, columns, COUNT_OF(columns));
    for (const StepPart *part = parts; part < parts + count; part++) {
        const TextScore *text = part->state;
        for (size_t k = 0; text->telling && k < text->width; k++) {
            const char *name = data->features[part->source].name;
            char *const *words = text->telling + 2 * k;
            grid_add_row(grid, (const Value[]){value_text(part->columns[k].name),
                                               value_text(words[0]), value_text(words[1])});
            for (size_t side = 0; side < 1U + (text->width == 1) && k < SHOWN_CLASSES; side++) {
                if (!*words[side]) {
                    continue;
                }
                if (data->class_count > 0) {
                    report_line(report, "Words in %s that favour %s: %s", name,
                                data->classes[step_score_class(data, k) ^ side], words[side]);
                } else {
                    report_line(report, "Words in %s that %s %s: %s", name,
                                side ? "lower" : "raise", data->target_name, words[side]);
                }
            }
        }
    }
}

const StepType text_step = {
    .name = "text",
    .example = "",
    .state_size = sizeof(TextScore),
    .cell_seconds = 1e-5,
    .choose = choose,
    .learn = learn,
    .width = width,
    .name_column = name_column,
    .transform = transform,
    .archive = archive,
    .fit_transform = fit_transform,
    .describe = describe,
};
