/* One command's run: its words checked against its description, and what it may ask for. */
#include "base/folders.h"
#include "base/suggest.h"
#include "base/tasks.h"
#include "command/internal.h"
#include "command/lag_rules.h"
#include "command/selection.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static size_t option_count(const Command *command)
{
    size_t count = 0;
    while (command->options && command->options[count]) {
        count++;
    }
    return count;
}

static size_t option_index(const Command *command, const char *name)
{
    size_t index = 0;
    while (index < option_count(command) && strcasecmp(command->options[index]->name, name) != 0) {
        index++;
    }
    return index;
}

bool command_has_option(const Command *command, const char *name)
{
    return option_index(command, name) < option_count(command);
}

static bool unknown_option(const Command *command, const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    Text way_out = {0};
    for (size_t i = 0; i < option_count(command); i++) {
        suggest_offer(&suggestion, command->options[i]->name);
        text_add(&way_out, "%s%s=", i ? " " : "it takes ", command->options[i]->name);
    }
    suggest_error(&suggestion, "option",
                  way_out.length ? way_out.chars : "put a word that holds = in quotes", error);
    error_prefix(error, "%s has ", command->name);
    text_free(&way_out);
    return false;
}

static bool read_options(Call *call)
{
    const Command *command = call->command;
    const size_t count = option_count(command);
    ParamValue *values = call->hidden->options = mem_small(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = param_initial(command->options[i]);
    }
    for (size_t i = 0; i < call->options.count; i++) {
        const Word *word = &call->options.items[i];
        const size_t index = option_index(command, word->name);
        const bool ok =
            index < count
                ? param_parse(command->options[index], word->text, &values[index], call->error)
                : command->open_options || unknown_option(command, word->name, call->error);
        if (!ok) {
            return false;
        }
    }
    return true;
}

static bool is_path(const Command *command, const Word *word)
{
    if (word->name) {
        return command_has_option(command, word->name) &&
               command->options[option_index(command, word->name)]->kind == PARAM_PATH;
    }
    return command->takes == TAKES_PATHS || command->takes == TAKES_TABLES ||
           command->takes == TAKES_SCRIPTS;
}

static bool read_words(Call *call)
{
    const Command *command = call->command;
    Words all;
    if (!words_split(call->rest, &all, call->error)) {
        return false;
    }
    for (size_t i = 0; i < all.count; i++) {
        Word word = all.items[i];
        if (is_path(command, &word)) {
            word.text = home_expanded(word.text);
            free(all.items[i].text);
        }
        Words *list = word.name ? &call->options : &call->words;
        *(Word *)PUSH(list->items, list->count) = word;
    }
    free(all.items);

    const size_t count = call->words.count;
    if (count >= command->least_words && count <= command->most_words) {
        return true;
    }
    char *usage = command_usage(command);
    if (count < command->least_words) {
        error_set(call->error, "something is missing; usage: `%s`", usage);
    } else {
        error_set(call->error, "'%s' is a word too many; usage: `%s`%s",
                  call->words.items[command->most_words].text, usage,
                  command->most_words ? " (quote a name that has blanks)" : "");
    }
    free(usage);
    return false;
}

static bool execute(Call *call, const char *statement)
{
    const size_t name_length = MAX(strcspn(statement, " \t("), 1);
    char *name = mem_substring(statement, name_length);
    call->command = command_find(name, call->error);
    free(name);
    if (!call->command) {
        return false;
    }
    free(call->report->command);
    call->report->command = mem_string(call->command->name);
    call->rest = statement + name_length + strspn(statement + name_length, " \t");
    if ((!call->command->raw && !read_words(call)) || !read_options(call)) {
        return false;
    }
    if (call->command->needs_table && !call_require_table(call)) {
        return false;
    }
    job_begin(call->job, call->command->name);
    const State *before = call->state;
    const bool ok = job_check(call->job, call->error) && call->command->run(call);
    State *draft = call->hidden->draft;
    if (ok && draft && (draft->filter != before->filter || draft->sealed != before->sealed)) {
        selection_weigh_classes(draft);
    }
    if (ok && draft && !lag_rules_check(before, draft, &call->report->notes, call->error)) {
        report_drop_blocks(call->report);
        strings_free(&call->report->notes);
        return false;
    }
    return ok;
}

bool call_execute(Call *call, const char *statement)
{
    locale_t former = thread_use_c_locale();
    const bool ok = execute(call, statement);
    uselocale(former);
    return ok;
}

void call_finish(Call *call)
{
    for (size_t i = 0; call->hidden->options && i < option_count(call->command); i++) {
        param_free(&call->hidden->options[i]);
    }
    free(call->hidden->options);
    words_free(&call->words);
    words_free(&call->options);
    memos_release(&call->hidden->held);
    state_release(call->hidden->draft);
}

State *call_edit(Call *call)
{
    if (!call->hidden->draft) {
        call->state = call->hidden->draft = state_copy(call->state);
    }
    return call->hidden->draft;
}

const ParamValue *call_option(const Call *call, const char *name)
{
    const size_t index = option_index(call->command, name);
    assert(index < option_count(call->command));
    return &call->hidden->options[index];
}

bool call_given(const Call *call, const char *name)
{
    bool given = false;
    for (size_t i = 0; i < call->options.count; i++) {
        given = given || strcasecmp(call->options.items[i].name, name) == 0;
    }
    return given;
}

bool call_number(const Call *call, size_t position, const ParamSpec *spec, double *number)
{
    const bool given = position < call->words.count;
    ParamValue value = {0};
    const bool ok = param_parse(spec, given ? call->words.items[position].text : spec->initial,
                                &value, call->error);
    *number = value.number;
    param_free(&value);
    return ok;
}

bool call_keyword(const Call *call, const char *noun, size_t *index)
{
    const char **names = NULL;
    const char *name = NULL, *summary = NULL;
    size_t count = 0;
    do {
        name = call->command->keyword(count, &summary);
        *(const char **)PUSH(names, count) = name;
    } while (name);
    const bool known = suggest_choose(call->words.items[0].text, names, noun, index, call->error);
    free((void *)names);
    return known;
}

bool call_require_table(const Call *call)
{
    return call->state->table ||
           FAIL(call->error, "no table yet; run `load FILE`, or try `load sample:diabetes`");
}

bool call_target_follows(const Call *call)
{
    return call->hidden->host->target_follows;
}

bool call_unattended(const Call *call)
{
    return call->hidden->host->unattended;
}

void call_show_partial(Call *call, Report *partial)
{
    const Host *host = call->hidden->host;
    if (host->on_partial) {
        host->on_partial(host->self, partial);
    }
    report_release(partial);
}
