#include "pipeline/catalog.h"

#include "base/suggest.h"
#include "base/words.h"
#include "model/prep/prep.h"
#include "pipeline/outputs/outputs.h"
#include "pipeline/steps/steps.h"

#include <pthread.h>
#include <strings.h>

/* In the order that panes and help show them. */
#define EACH_MODEL(X)                                                                              \
    X(baseline)                                                                                    \
    X(linear)                                                                                      \
    X(ridge)                                                                                       \
    X(lasso)                                                                                       \
    X(elasticnet)                                                                                  \
    X(subset)                                                                                      \
    X(bayes)                                                                                       \
    X(logistic)                                                                                    \
    X(knn)                                                                                         \
    X(svm)                                                                                         \
    X(tree)                                                                                        \
    X(bagging)                                                                                     \
    X(forest)                                                                                      \
    X(boost)                                                                                       \
    X(mlp)                                                                                         \
    X(vote)                                                                                        \
    X(stack)

#define DECLARE(name) extern const ModelType name##_model;
EACH_MODEL(DECLARE)

#define ADDRESS(name) &name##_model,
const ModelType *const model_types[] = {EACH_MODEL(ADDRESS) NULL};

const ModelType *model_type_find(const char *name, Error *error)
{
    for (size_t i = 0; model_types[i]; i++) {
        if (strcasecmp(model_types[i]->name, name) == 0) {
            return model_types[i];
        }
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; model_types[i]; i++) {
        suggest_offer(&suggestion, model_types[i]->name);
    }
    suggest_error(&suggestion, "model", "`help models` lists them", error);
    return NULL;
}

static const ParamSpec **common;
static size_t common_count;

static void add_common(const ParamSpec *const *params)
{
    for (; params && *params; params++) {
        *(const ParamSpec **)PUSH(common, common_count) = *params;
    }
}

static void list_common(void)
{
    add_common(prep_params);
    for (const StepType *const *step = step_types; *step; step++) {
        add_common((*step)->params);
    }
    for (const StageType *const *stage = stage_types; *stage; stage++) {
        add_common((*stage)->params);
    }
    (void)PUSH(common, common_count);
}

const ParamSpec *const *common_params(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_common);
    return common;
}

static bool add_member(Spec *spec, const char *text, Error *error)
{
    Spec *member = spec_parse(text, error);
    if (member) {
        *(Spec **)PUSH(spec->members, spec->member_count) = member;
    }
    const ParamSpec *param = member ? outputs_changed_param(member) : NULL;
    if (param) {
        return FAIL(error, "%s= is for a whole model; give it to %s, not to a member", param->name,
                    spec->type->name);
    }
    return member != NULL;
}

static bool add_members(Spec *spec, const Word *words, size_t count, Error *error)
{
    const ModelType *type = spec->type;
    for (size_t i = 0; i < count; i++) {
        if (words[i].name) {
            continue;
        }
        if (type->most_members == 0) {
            return FAIL(error,
                        "%s does not take '%s'; write parameters as NAME=VALUE, with no blanks",
                        type->name, words[i].text);
        }
        if (spec->member_count == type->most_members) {
            return FAIL(error,
                        "%s takes at most %zu model%s; put a model and its parameters in brackets",
                        type->name, type->most_members, text_plural(type->most_members));
        }
        if (!add_member(spec, words[i].text, error)) {
            return false;
        }
    }
    return true;
}

static bool complete_members(Spec *spec, Error *error)
{
    const char *member = spec->type->default_member;
    return spec->member_count > 0 || !member || add_member(spec, member, error);
}

Spec *spec_new(const ModelType *type)
{
    Spec *spec = spec_without_members(type, common_params());
    Error error;
    complete_members(spec, &error);
    return spec;
}

static Spec *spec_from_words(const Words *words, Error *error)
{
    if (words->count == 0 || words->items[0].name) {
        error_set(error, "a model starts with its name, as in `ridge alpha=10`");
        return NULL;
    }
    if (words->count == 1 && words->items[0].bracketed) {
        return spec_parse(words->items[0].text, error);
    }
    const ModelType *type = model_type_find(words->items[0].text, error);
    if (!type) {
        return NULL;
    }
    Spec *spec = spec_without_members(type, common_params());
    bool ok = add_members(spec, words->items + 1, words->count - 1, error) &&
              complete_members(spec, error);
    for (size_t i = 1; ok && i < words->count; i++) {
        const Word *word = &words->items[i];
        ok = !word->name || spec_set(spec, word->name, word->text, error);
    }
    if (!ok) {
        spec_free(spec);
        return NULL;
    }
    return spec;
}

Spec *spec_parse(const char *text, Error *error)
{
    Words words;
    Spec *spec = words_split(text, &words, error) ? spec_from_words(&words, error) : NULL;
    words_free(&words);
    return spec;
}

Spec *spec_baseline(void)
{
    return spec_new(&baseline_model);
}

bool spec_is_baseline(const Spec *spec)
{
    return spec->type == &baseline_model;
}

bool spec_is_naive(const Spec *spec)
{
    bool naive = spec_is_baseline(spec) && spec_is(spec, "forecast", "naive");
    for (size_t m = 0; m < spec->member_count; m++) {
        naive = naive || spec_is_naive(spec->members[m]);
    }
    return naive;
}
