#include "model/spec.h"

#include "base/suggest.h"
#include "base/words.h"
#include "model/type.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static size_t list_length(const ParamSpec *const *params)
{
    size_t count = 0;
    while (params && params[count]) {
        count++;
    }
    return count;
}

static const ParamSpec *own_param(const Spec *spec, size_t index)
{
    const size_t of_type = list_length(spec->type->params);
    return index < of_type ? spec->type->params[index] : spec->common[index - of_type];
}

/* The position of a parameter among `values`, or value_count. */
static size_t own_index(const Spec *spec, const char *name)
{
    size_t index = 0;
    while (index < spec->value_count && strcasecmp(own_param(spec, index)->name, name) != 0) {
        index++;
    }
    return index;
}

static Spec *sole_member(const Spec *spec)
{
    return spec->type->most_members == 1 && spec->member_count == 1 ? spec->members[0] : NULL;
}

static ParamValue *find_value(const Spec *spec, const char *name, const ParamSpec **param)
{
    for (; spec; spec = sole_member(spec)) {
        const size_t index = own_index(spec, name);
        if (index < spec->value_count) {
            *param = own_param(spec, index);
            return &spec->values[index];
        }
    }
    return NULL;
}

static Spec *spec_blank(const ModelType *type, const ParamSpec *const *common)
{
    Spec *spec = mem_small(1, sizeof *spec);
    spec->type = type;
    spec->common = common;
    spec->value_count = list_length(type->params) + list_length(common);
    spec->values = mem_small(spec->value_count, sizeof *spec->values);
    return spec;
}

Spec *spec_without_members(const ModelType *type, const ParamSpec *const *common)
{
    Spec *spec = spec_blank(type, common);
    for (size_t i = 0; i < spec->value_count; i++) {
        spec->values[i] = param_initial(own_param(spec, i));
    }
    return spec;
}

Spec *spec_copy(const Spec *spec)
{
    Spec *copy = spec_blank(spec->type, spec->common);
    for (size_t i = 0; i < spec->value_count; i++) {
        copy->values[i] = param_copy(&spec->values[i]);
    }
    for (size_t i = 0; i < spec->member_count; i++) {
        *(Spec **)PUSH(copy->members, copy->member_count) = spec_copy(spec->members[i]);
    }
    return copy;
}

void spec_free(Spec *spec)
{
    if (!spec) {
        return;
    }
    for (size_t i = 0; i < spec->value_count; i++) {
        param_free(&spec->values[i]);
    }
    for (size_t i = 0; i < spec->member_count; i++) {
        spec_free(spec->members[i]);
    }
    free(spec->values);
    free(spec->members);
    free(spec);
}

void spec_format(const Spec *spec, Text *text)
{
    text_add(text, "%s", spec->type->name);
    for (size_t i = 0; i < spec->member_count; i++) {
        Text member = {0};
        spec_format(spec->members[i], &member);
        text_add(text, strchr(text_chars(&member), ' ') ? " (%s)" : " %s", text_chars(&member));
        text_free(&member);
    }
    for (size_t i = 0; i < spec->value_count; i++) {
        const ParamSpec *param = own_param(spec, i);
        ParamValue initial = param_initial(param);
        if (!text_equal(initial.text, spec->values[i].text)) {
            text_add(text, " %s=", param->name);
            words_quote(text, spec->values[i].text);
        }
        param_free(&initial);
    }
}

char *spec_text(const Spec *spec)
{
    Text text = {0};
    spec_format(spec, &text);
    return text_take(&text);
}

void spec_format_label(const Spec *spec, Text *text)
{
    enum { LONGEST = 80 };
    char *whole = spec_text(spec);
    if (spec->type->most_members > 1 && spec->member_count > 0 && strlen(whole) > LONGEST) {
        text_add(text, "%s of %zu model%s", spec->type->name, spec->member_count,
                 text_plural(spec->member_count));
    } else {
        text_add(text, "%s", whole);
    }
    free(whole);
}

char *spec_label(const Spec *spec)
{
    Text text = {0};
    spec_format_label(spec, &text);
    return text_take(&text);
}

bool spec_equal(const Spec *a, const Spec *b, const char *except)
{
    if (a->type != b->type || a->member_count != b->member_count) {
        return false;
    }
    const size_t skipped = except ? own_index(a, except) : a->value_count;
    for (size_t i = 0; i < a->value_count; i++) {
        if (i != skipped && !text_equal(a->values[i].text, b->values[i].text)) {
            return false;
        }
    }
    const char *member_except = skipped == a->value_count && sole_member(a) ? except : NULL;
    for (size_t i = 0; i < a->member_count; i++) {
        if (!spec_equal(a->members[i], b->members[i], member_except)) {
            return false;
        }
    }
    return true;
}

bool spec_same_preprocessing(const Spec *a, const Spec *b)
{
    for (size_t back = list_length(a->common); back > 0; back--) {
        if (!text_equal(a->values[a->value_count - back].text,
                        b->values[b->value_count - back].text)) {
            return false;
        }
    }
    return true;
}

bool model_type_suits(const ModelType *type, Task task)
{
    return task == TASK_REGRESSION ? type->regression : type->classification;
}

bool spec_check_common(const Spec *spec, Task task, Error *error)
{
    const bool classes = task == TASK_CLASSIFICATION;
    for (const ParamSpec *const *param = spec->common; *param; param++) {
        if ((*param)->relevance == (classes ? FOR_NUMBERS : FOR_CLASSES) &&
            !text_equal(spec_value(spec, (*param)->name)->text, (*param)->initial)) {
            return FAIL(error, "%s= is for %s, but the target is %s; %s=%s goes without it",
                        (*param)->name, classes ? "numbers" : "classes",
                        classes ? "classes" : "a number", (*param)->name, (*param)->initial);
        }
    }
    return true;
}

bool spec_check_task(const Spec *spec, Task task, Error *error)
{
    if (!model_type_suits(spec->type, task)) {
        const bool classes = task == TASK_CLASSIFICATION;
        return FAIL(
            error, "%s predicts %s, but the target is %s; try `model %s`, or `target COL task=%s`",
            spec->type->name, classes ? "numbers" : "classes", classes ? "classes" : "a number",
            classes ? "logistic" : "ridge", classes ? "regression" : "classification");
    }
    for (size_t i = 0; i < spec->member_count; i++) {
        if (!spec_check_task(spec->members[i], task, error)) {
            return false;
        }
    }
    return spec_check_common(spec, task, error);
}

bool spec_gives_probabilities(const Spec *spec)
{
    return !spec->type->gives_probabilities || spec->type->gives_probabilities(spec);
}

bool spec_drops_rows(const Spec *spec)
{
    bool drops = spec_is(spec, "impute", "drop");
    for (size_t i = 0; i < spec->member_count; i++) {
        drops = drops || spec_drops_rows(spec->members[i]);
    }
    return drops;
}

/* Whether an ensemble around `owner` has a parameter of the same name. */
static bool is_hidden(const Spec *spec, const Spec *owner, const char *name)
{
    while (spec != owner && own_index(spec, name) == spec->value_count) {
        spec = sole_member(spec);
    }
    return spec != owner;
}

const ParamSpec *spec_param_at(const Spec *spec, size_t index)
{
    const ParamSpec *const *common = spec->common;
    for (const Spec *owner = spec; owner; owner = sole_member(owner)) {
        for (const ParamSpec *const *param = owner->type->params; param && *param; param++) {
            if (!is_hidden(spec, owner, (*param)->name) && index-- == 0) {
                return *param;
            }
        }
    }
    return index < list_length(common) ? common[index] : NULL;
}

const ParamSpec *spec_param(const Spec *spec, const char *name, Error *error)
{
    const ParamSpec *param = NULL;
    if (find_value(spec, name, &param)) {
        return param;
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; (param = spec_param_at(spec, i)); i++) {
        suggest_offer(&suggestion, param->name);
    }
    char *way_out = text_format("`help %s` lists them", spec->type->name);
    suggest_error(&suggestion, "parameter", way_out, error);
    error_prefix(error, "%s has ", spec->type->name);
    free(way_out);
    return NULL;
}

bool spec_set(Spec *spec, const char *name, const char *text, Error *error)
{
    const ParamSpec *param = spec_param(spec, name, error);
    ParamValue *value = param ? find_value(spec, name, &param) : NULL;
    return value && param_parse(param, text, value, error);
}

const ParamValue *spec_value(const Spec *spec, const char *name)
{
    const ParamSpec *param = NULL;
    const ParamValue *value = find_value(spec, name, &param);
    assert(value);
    return value;
}

double spec_number(const Spec *spec, const char *name)
{
    return spec_value(spec, name)->number;
}

size_t spec_count(const Spec *spec, const char *name, size_t fallback)
{
    const double number = spec_number(spec, name);
    return isnan(number) ? fallback : (size_t)number;
}

bool spec_is(const Spec *spec, const char *name, const char *word)
{
    return text_equal(spec_value(spec, name)->word, word);
}

const Spec *spec_complexity_owner(const Spec *spec)
{
    while (spec && !spec->type->complexity) {
        spec = sole_member(spec);
    }
    return spec;
}
