#include "command/complete.h"

#include "base/bundle.h"
#include "base/folders.h"
#include "base/unicode.h"
#include "command/command.h"
#include "command/screen/keys.h"
#include "pipeline/catalog.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* The statement that the cursor is in, as far as it has been typed. */
typedef struct {
    const State *state;
    Strings words;       /* the finished plain words, the command's name first */
    char *model;         /* the model whose parameters would follow, or NULL */
    bool bracket_starts; /* the word follows an opening bracket */
    char *option;        /* the name before the word's =, or NULL */
    Text typed;          /* the unfinished word or value, without quotes */
    Completion result;
} Context;

/* Readline shows a match as it is, and only "..." can spell a control character harmlessly. */
static bool can_be_shown(const Completion *result, const char *name)
{
    char *printable = unicode_printable(name);
    const bool escaped = result->open_quote ? result->open_quote == '"' : !result->in_expression;
    const bool shown = escaped || text_equal(printable, name);
    free(printable);
    return shown;
}

static void add_match(Completion *result, const char *name, const char *suffix)
{
    if (!can_be_shown(result, name)) {
        return;
    }
    if (result->matches.count < MOST_MATCHES) {
        strings_add(&result->matches, "%s%s", name, suffix);
        name = result->matches.items[result->matches.count - 1];
    } else {
        result->unlisted++;
    }
    const unsigned char *first = (const unsigned char *)result->matches.items[0];
    const size_t most = result->matches.count == 1 ? strlen(name) : result->shared;
    size_t same = 0;
    while (same < most && tolower(first[same]) == tolower((unsigned char)name[same])) {
        same++;
    }
    while (same > 0 && (first[same] & 0xc0) == 0x80) { /* never part of a character */
        same--;
    }
    result->shared = same;
}

static void offer(Context *context, const char *name, const char *suffix)
{
    if (strncasecmp(name, text_chars(&context->typed), context->typed.length) == 0) {
        add_match(&context->result, name, suffix);
    }
}

static void offer_words(Context *context, const char *const *words)
{
    for (; words && *words; words++) {
        offer(context, *words, "");
    }
}

static void offer_commands(Context *context)
{
    for (size_t i = 0; command_at(i); i++) {
        offer(context, command_at(i)->name, "");
    }
}

static void offer_columns(Context *context)
{
    const Table *table = context->state->table;
    for (size_t c = 0; table && c < table->column_count; c++) {
        offer(context, table->columns[c]->name, "");
    }
}

static void offer_models(Context *context, bool suited_only)
{
    const State *state = context->state;
    for (const ModelType *const *type = model_types; *type; type++) {
        if (!suited_only || !state->table || model_type_suits(*type, state->target.task)) {
            offer(context, (*type)->name, "");
        }
    }
}

static void offer_paths(Context *context)
{
    const char *typed = text_chars(&context->typed);
    const char *slash = strrchr(typed, '/');
    const char *name = slash ? slash + 1 : typed;
    char *folder = mem_substring(typed, (size_t)(name - typed));
    char *real = home_expanded(*folder ? folder : ".");
    DIR *listing = opendir(real);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const bool hidden = entry->d_name[0] == '.' && name[0] != '.';
        if (!hidden && text_starts_with(entry->d_name, name) && !text_equal(entry->d_name, ".")) {
            struct stat facts;
            const bool is_folder =
                fstatat(dirfd(listing), entry->d_name, &facts, 0) == 0 && S_ISDIR(facts.st_mode);
            char *path = text_format("%s%s", folder, entry->d_name);
            add_match(&context->result, path, is_folder ? "/" : "");
            free(path);
        }
    }
    if (listing) {
        closedir(listing);
    }
    free(real);
    free(folder);
}

static void offer_samples(Context *context, const char *extension)
{
    for (const BundledFile *file = bundled_samples; file->name; file++) {
        const char *dot = strrchr(file->name, '.');
        if (text_equal(dot, extension)) {
            char *name = text_format(BUNDLE_PREFIX "%.*s", (int)(dot - file->name), file->name);
            offer(context, name, "");
            free(name);
        }
    }
}

static void offer_values(Context *context, const ParamSpec *param)
{
    const Target *target = &context->state->target;
    const Table *table = context->state->table;
    offer_words(context, param_words(param));
    if (param->kind == PARAM_COLUMN) {
        offer_columns(context);
    } else if (param->kind == PARAM_PATH) {
        offer_paths(context);
    } else if (text_equal(param->name, "metric") && !param->words) {
        for (const Metric *const *metric = metrics; *metric; metric++) {
            if (!table || (*metric)->task == target->task) {
                offer(context, (*metric)->name, "");
            }
        }
    }
}

/* Offers a parameter's name or, after that name, its values. */
static void offer_param(Context *context, const ParamSpec *param, const char *suffix)
{
    if (!context->option) {
        offer(context, param->name, suffix);
    } else if (text_equal(context->option, param->name)) {
        offer_values(context, param);
    }
}

static void offer_params(Context *context, const Spec *spec, const char *suffix)
{
    const ParamSpec *param;
    for (size_t i = 0; (param = spec_param_at(spec, i)); i++) {
        offer_param(context, param, suffix);
    }
}

static void offer_specs(Context *context, const Command *command)
{
    Error unused;
    const ModelType *type = context->model ? model_type_find(context->model, &unused) : NULL;
    if (type && (command->open_options || !text_equal(context->model, context->words.items[1]))) {
        Spec *spec = spec_new(type);
        offer_params(context, spec, "=");
        spec_free(spec);
    }
    if (!context->option && (!type || type->most_members > 0 || !command->open_options)) {
        offer_models(context, true);
    }
}

/* Narrows the word to the name that it ends in. */
static void skip_to_name(Context *context, size_t skipped)
{
    if (!context->result.open_quote && skipped > 0) {
        char *whole = text_take(&context->typed);
        text_add(&context->typed, "%s", whole + skipped);
        context->result.start += skipped;
        free(whole);
    }
}

static void offer_in_expression(Context *context)
{
    const char *typed = text_chars(&context->typed);
    size_t start = context->typed.length;
    while (start > 0 && (isalnum((unsigned char)typed[start - 1]) || typed[start - 1] == '_' ||
                         (unsigned char)typed[start - 1] >= 0x80)) {
        start--;
    }
    skip_to_name(context, start);
    context->result.in_expression = true;
    offer_columns(context);
}

static void offer_plain_words(Context *context, const Command *command)
{
    const char *summary;
    const char *keyword = NULL;
    for (size_t i = 0;
         command->keyword && context->words.count == 1 && (keyword = command->keyword(i, &summary));
         i++) {
        offer(context, keyword, "");
    }
    const bool keyword_first = command->keyword && context->words.count == 1;
    if (command->takes == TAKES_COLUMNS && (!keyword_first || command->most_words == ANY_NUMBER)) {
        skip_to_name(context, strspn(text_chars(&context->typed), "+-") > 0);
        offer_columns(context);
    } else if (command->takes == TAKES_PATHS && !keyword_first) {
        offer_paths(context);
    } else if (command->takes == TAKES_TABLES || command->takes == TAKES_SCRIPTS) {
        offer_paths(context);
        offer_samples(context, command->takes == TAKES_TABLES ? ".csv" : ".fsc");
    } else if (command->takes == TAKES_TOPICS) {
        offer_commands(context);
        offer_models(context, false);
    }
}

static void offer_arguments(Context *context, const Command *command)
{
    const bool takes_more = context->words.count <= command->most_words;
    if (command->takes == TAKES_BINDING) {
        if (context->words.count == 1) {
            offer_words(context, key_names);
        } else if (context->words.count == 2) {
            offer_commands(context);
        }
        return;
    }
    if (command->raw) {
        offer_in_expression(context);
        return;
    }
    if (command->takes == TAKES_MODELS) {
        offer_specs(context, command);
    } else if (command->takes == TAKES_PARAMS && command->open_options) {
        offer_params(context, context->state->spec, "=");
    } else if (command->takes == TAKES_PARAMS && context->words.count == 1) {
        offer_params(context, context->state->spec, "");
    } else if (takes_more && !context->option) {
        offer_plain_words(context, command);
    }
    /* Options wait until the words that must come first are there. */
    const bool ready = context->words.count > command->least_words;
    for (const ParamSpec *const *option = command->options; ready && option && *option; option++) {
        offer_param(context, *option, "=");
    }
}

static void end_word(Context *context, size_t next)
{
    if (!context->option && context->typed.length > 0) {
        strings_add(&context->words, "%s", context->typed.chars);
        if (context->bracket_starts || context->words.count == 2) {
            free(context->model);
            context->model = mem_string(context->typed.chars);
        }
        context->bracket_starts = false;
    }
    free(context->option);
    context->option = NULL;
    text_free(&context->typed);
    context->result.start = next;
}

static void read_separator(Context *context, char separator, size_t next)
{
    end_word(context, next);
    if (separator == ';') {
        strings_free(&context->words);
    }
    if (separator == ';' || separator == '(') {
        free(context->model);
        context->model = NULL;
        context->bracket_starts = separator == '(';
    } else if (separator == ')' && context->words.count > 1) {
        free(context->model);
        context->model = mem_string(context->words.items[1]);
    }
}

static void read_line(Context *context, const char *line)
{
    for (const char *at = line; *at; at++) {
        const size_t next = (size_t)(at - line) + 1;
        if (words_quote_opens(line, at)) {
            const char *end = words_read_quoted(at, NULL);
            if (!end) {
                text_free(&context->typed);
                text_add(&context->typed, "%s", at + 1);
                context->result = (Completion){.start = next, .open_quote = *at};
                return;
            }
            words_read_quoted(at, &context->typed);
            at = end - 1;
        } else if (strchr(" \t;()", *at)) {
            read_separator(context, *at, next);
        } else if ((*at == '=' && !context->option) || (*at == ',' && context->option)) {
            if (!context->option) {
                context->option = mem_string(text_chars(&context->typed));
            }
            text_free(&context->typed);
            context->result.start = next;
        } else {
            text_add_bytes(&context->typed, at, 1);
        }
    }
}

Completion complete_line(const State *state, const char *line)
{
    Context context = {.state = state};
    read_line(&context, line);
    if (context.words.count == 0) {
        offer_commands(&context);
    } else {
        Error unused;
        const Command *command = command_find(context.words.items[0], &unused);
        if (command) {
            offer_arguments(&context, command);
        }
    }
    strings_free(&context.words);
    text_free(&context.typed);
    free(context.model);
    free(context.option);
    return context.result;
}

bool complete_needs_quotes(const Completion *completion, const char *match)
{
    const size_t length = strlen(match);
    if (completion->in_expression) {
        for (const char *at = match; *at; at++) {
            if (!isalnum((unsigned char)*at) && *at != '_' && (unsigned char)*at < 0x80) {
                return true;
            }
        }
        return isdigit((unsigned char)match[0]);
    }
    char *bare = mem_substring(match, length - (length > 0 && match[length - 1] == '='));
    Text quoted = {0};
    words_quote(&quoted, bare);
    const bool needed = !text_equal(text_chars(&quoted), bare);
    text_free(&quoted);
    free(bare);
    return needed;
}

void complete_spell(const Completion *completion, const char *match, bool quote, bool whole,
                    Text *text)
{
    char mark = completion->open_quote;
    if (!mark && quote) {
        mark = completion->in_expression ? '`' : '"';
        text_add(text, "%c", mark);
    }
    if (mark == '"') {
        words_add_escaped(text, match);
    } else {
        text_add(text, "%s", match);
    }
    if (mark && whole) {
        text_add(text, "%c", mark);
    }
}
