#include "command/searches.h"

#include "base/random.h"
#include "command/internal.h"
#include "command/sealing.h"
#include "eval/batches.h"
#include "eval/optimism.h"
#include "num/vector.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The worst settings and the oldest searches go first: neither would be chosen. */
enum { MOST_ATTEMPTS = 200, MOST_SEARCHES = 64 };

/* Scores of one metric on the same splits of the same rows can be chosen among. */
typedef struct {
    uint64_t rows, splits; /* hashes */
    uint32_t metric;
    size_t batches;
    double weights[BATCH_LIMIT];
} SearchKey;

typedef struct {
    uint64_t settings; /* a hash */
    size_t serial;
    double shares[BATCH_LIMIT];
} Attempt;

typedef struct {
    SearchKey key;
    Attempt *attempts;
    size_t count, tried;
    double corrected; /* the winner's loss without its luck; NaN until it is needed */
} SearchLog;

struct Searches {
    pthread_mutex_t lock;
    SearchLog *logs;
    size_t count, serial;
};

Searches *searches_new(void)
{
    Searches *searches = mem_small(1, sizeof *searches);
    searches->logs = mem_small(MOST_SEARCHES, sizeof *searches->logs);
    pthread_mutex_init(&searches->lock, NULL);
    return searches;
}

Searches *workspace_searches(const Workspace *workspace)
{
    return workspace->root->searches;
}

void searches_free(Searches *searches)
{
    for (size_t s = 0; s < searches->count; s++) {
        free(searches->logs[s].attempts);
    }
    pthread_mutex_destroy(&searches->lock);
    free(searches->logs);
    free(searches);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++) {
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    }
    return seed_derive(hash, 0);
}

static uint64_t hash_column(uint64_t hash, const Column *column)
{
    return hash_text(hash_text(hash + column->type, column->name), column->formula);
}

static uint64_t hash_rows(const State *state, const Dataset *data)
{
    uint64_t hash =
        hash_text(seed_derive(state->table->checksum, data->rows), state->recipe.items[0]);
    hash = hash_text(hash_text(hash, state->filter ? state->filter->formula : NULL),
                     sealing_step(state));
    if (state->target.weight != NO_COLUMN) {
        hash = hash_column(hash, state->table->columns[state->target.weight]);
    }
    return hash_column(hash + data->task, state->table->columns[state->target.column]);
}

static uint64_t hash_splits(const State *state, const Study *study)
{
    Scheme scheme = *plan_scheme(study->plan);
    scheme.has_seed = true;
    Text text = {0};
    scheme_format(&scheme, state->table, &text);
    structure_format(&state->structure, state->table, &text);
    text_add(&text, " %zu %g", study->data->positive, batches_of(study).share);
    if (costs_are_set(&study->data->costs)) {
        text_add(&text, " %g %g", study->data->costs.false_alarm, study->data->costs.miss);
    }
    if (study->data->deviance_power > 1 || study->data->pinball_quantile > 0) {
        text_add(&text, " %g %g", study->data->deviance_power, study->data->pinball_quantile);
    }
    const uint64_t hash = hash_text(0, text.chars);
    text_free(&text);
    return hash;
}

static uint64_t hash_features(const State *state, const Dataset *data)
{
    uint64_t hash = data->transform;
    if (state->target.exposure != NO_COLUMN) {
        hash = hash_column(~hash, state->table->columns[state->target.exposure]);
    }
    for (size_t f = 0; f < data->feature_count; f++) {
        hash = hash_column(hash, state->table->columns[data->features[f].column]);
    }
    return hash;
}

static uint64_t hash_settings(uint64_t features, const Spec *spec)
{
    char *text = spec_text(spec);
    const uint64_t hash = hash_text(features, text);
    free(text);
    return hash;
}

static SearchLog *log_for(Searches *searches, const SearchKey *key)
{
    for (SearchLog *log = searches->logs; log < searches->logs + searches->count; log++) {
        if (log->key.rows == key->rows && log->key.splits == key->splits &&
            log->key.metric == key->metric && log->key.batches == key->batches) {
            return log;
        }
    }
    if (searches->count == MOST_SEARCHES) {
        free(searches->logs[0].attempts);
        memmove(searches->logs, searches->logs + 1, --searches->count * sizeof *searches->logs);
    }
    searches->logs[searches->count] = (SearchLog){.key = *key};
    return &searches->logs[searches->count++];
}

static double loss_of(const SearchLog *log, const Attempt *attempt)
{
    return vector_sum(attempt->shares, log->key.batches);
}

static const Attempt *find_attempt(const SearchLog *log, uint64_t settings)
{
    for (size_t a = 0; a < log->count; a++) {
        if (log->attempts[a].settings == settings) {
            return &log->attempts[a];
        }
    }
    return NULL;
}

static void add_attempt(Searches *searches, const SearchKey *key, Attempt *attempt)
{
    SearchLog *log = log_for(searches, key);
    if (find_attempt(log, attempt->settings) || !isfinite(loss_of(log, attempt))) {
        return;
    }
    Attempt *place = log->count < MOST_ATTEMPTS ? PUSH(log->attempts, log->count) : NULL;
    for (size_t a = 0, full = !place; full && a < log->count; a++) {
        if (loss_of(log, &log->attempts[a]) > loss_of(log, place ? place : attempt)) {
            place = &log->attempts[a];
        }
    }
    log->tried++;
    log->corrected = NAN;
    attempt->serial = ++searches->serial;
    if (place) {
        *place = *attempt;
    }
}

void searches_record(const Call *call, const Study *study, const Evaluation *const *results)
{
    Searches *searches = workspace_searches(call->workspace);
    const uint64_t features = hash_features(call->state, study->data);
    SearchKey key = {.rows = hash_rows(call->state, study->data),
                     .splits = hash_splits(call->state, study),
                     .metric = state_metric(call->state)->id};
    pthread_mutex_lock(&searches->lock);
    for (size_t i = 0; i < study->count; i++) {
        const Losses *losses = &results[i]->scores[key.metric].losses;
        const Candidate *candidate = &study->candidates[i];
        if (results[i]->complete && losses->count > 0 && candidate->share == 0) {
            Attempt attempt = {.settings = hash_settings(features, candidate->spec)};
            key.batches = losses->count;
            memcpy(key.weights, losses->weights, losses->count * sizeof(double));
            memcpy(attempt.shares, losses->shares, losses->count * sizeof(double));
            add_attempt(searches, &key, &attempt);
        }
    }
    pthread_mutex_unlock(&searches->lock);
}

static double corrected_loss(SearchLog *log)
{
    if (isnan(log->corrected)) {
        Losses losses[MOST_ATTEMPTS];
        for (size_t a = 0; a < log->count; a++) {
            losses[a] = (Losses){log->key.batches, log->attempts[a].shares, log->key.weights};
        }
        log->corrected = optimism_corrected_loss(losses, log->count);
    }
    return log->corrected;
}

size_t searches_allow_for(const Call *call, const Dataset *data, const Spec *spec,
                          Evaluation *evaluation)
{
    static const double negligible = 5e-4; /* of the loss */
    Searches *searches = workspace_searches(call->workspace);
    const uint64_t rows = hash_rows(call->state, data);
    const uint64_t settings = hash_settings(hash_features(call->state, data), spec);
    double largest = negligible;
    double optimism = 0;
    size_t tried = 0;
    Losses searched = {0};
    pthread_mutex_lock(&searches->lock);
    for (SearchLog *log = searches->logs; log < searches->logs + searches->count; log++) {
        const Attempt *own =
            log->key.rows == rows && log->count > 1 ? find_attempt(log, settings) : NULL;
        const Losses *losses = &evaluation->scores[log->key.metric].losses;
        /* Nothing can expect to do better than the winner, so a runner-up is corrected too. */
        const double luck = own && losses->count > 0 ? corrected_loss(log) - loss_of(log, own) : 0;
        if (luck > 0 && luck / corrected_loss(log) > largest && !spec_is_baseline(spec)) {
            largest = luck / corrected_loss(log);
            optimism = luck;
            tried = log->tried;
            searched = *losses;
        }
    }
    pthread_mutex_unlock(&searches->lock);
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        optimism_remove(&evaluation->scores[m], metrics[m], &searched, optimism);
    }
    return tried;
}

static void archive_attempt(Archive *archive, SearchKey *key, Attempt *attempt)
{
    archive_numbers(archive, &key->rows, 1, sizeof key->rows);
    archive_numbers(archive, &key->splits, 1, sizeof key->splits);
    archive_u32(archive, &key->metric);
    archive_size(archive, &key->batches);
    archive_numbers(archive, &attempt->settings, 1, sizeof attempt->settings);
    if (archive_require(archive, key->metric < METRIC_LIMIT && key->batches <= BATCH_LIMIT)) {
        archive_numbers(archive, key->weights, key->batches, sizeof(double));
        archive_numbers(archive, attempt->shares, key->batches, sizeof(double));
    }
}

bool searches_write(Searches *searches, size_t *written, Archive *archive)
{
    pthread_mutex_lock(&searches->lock);
    const bool any = *written < searches->serial;
    for (SearchLog *log = searches->logs; any && log < searches->logs + searches->count; log++) {
        for (Attempt *attempt = log->attempts; attempt < log->attempts + log->count; attempt++) {
            if (attempt->serial > *written) {
                archive_bool(archive, &(bool){true});
                archive_attempt(archive, &log->key, attempt);
            }
        }
    }
    archive_bool(archive, &(bool){false});
    *written = searches->serial;
    pthread_mutex_unlock(&searches->lock);
    return any;
}

void searches_read(Searches *searches, Archive *archive)
{
    pthread_mutex_lock(&searches->lock);
    for (bool more = false; archive_bool(archive, &more), more;) {
        SearchKey key = {0};
        Attempt attempt = {0};
        archive_attempt(archive, &key, &attempt);
        if (archive_require(archive, key.batches > 0)) {
            add_attempt(searches, &key, &attempt);
        }
    }
    pthread_mutex_unlock(&searches->lock);
}
