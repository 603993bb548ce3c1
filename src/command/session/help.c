#include "base/suggest.h"
#include "command/session/topics.h"
#include "pipeline/catalog.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void add_blank_line(Report *page)
{
    report_verbatim(page, "%s", "");
}

/* Paragraphs are wrapped; indented lines are examples, and stay as they are. */
static void add_details(Report *page, const char *details)
{
    Text paragraph = {0};
    if (details) {
        add_blank_line(page);
    }
    for (const char *line = details; line && *line;) {
        const int length = (int)strcspn(line, "\n");
        const char *next = line + length + (line[length] == '\n');
        if (length == 0 || *line == ' ') {
            report_verbatim(page, "%.*s", length, line);
        } else {
            text_add(&paragraph, "%s%.*s", paragraph.length ? " " : "", length, line);
        }
        if (paragraph.length && (!*next || *next == '\n' || *next == ' ')) {
            report_line(page, "%s", paragraph.chars);
            text_free(&paragraph);
        }
        line = next;
    }
}

static Grid *add_index(Report *page, const char *key, const char *title)
{
    static const GridColumn columns[] = {
        {.key = "name", .title = ""},
        {.key = "summary", .title = ""},
    };
    add_blank_line(page);
    if (title) {
        report_line(page, "%s", title);
    }
    return report_grid(page, key, GRID_RECORDS, columns, COUNT_OF(columns));
}

static void add_entry(Grid *index, const char *name, const char *summary)
{
    grid_add_row(index, (Value[]){value_text(name), value_text(summary)});
}

/* Padded, so that the separate tables line up. */
static void add_overview_entry(Grid *index, const char *name, const char *summary)
{
    char *padded = text_format("  %-13s", name);
    add_entry(index, padded, summary);
    free(padded);
}

static void help_overview(Report *page)
{
    report_line(page, "`help NAME` explains a command, a model, a parameter or a topic.");
    for (const CommandFamily *const *family = command_families; *family; family++) {
        Grid *index = add_index(page, NULL, (*family)->title);
        for (const Command *const *command = (*family)->commands; *command; command++) {
            add_overview_entry(index, (*command)->name, (*command)->summary);
        }
    }
    Grid *index = add_index(page, NULL, "Topics");
    for (const Topic *topic = help_topics; topic->name; topic++) {
        add_overview_entry(index, topic->name, topic->summary);
    }
}

static void help_with_command(Report *page, const Command *command)
{
    char *usage = command_usage(command);
    report_line(page, "%s", usage);
    free(usage);
    report_line(page, "%c%s.", toupper(*command->summary), command->summary + 1);
    add_details(page, command->details);
    if (command->keyword) {
        Grid *index = add_index(page, "keywords", NULL);
        const char *summary = NULL;
        const char *keyword = NULL;
        for (size_t i = 0; (keyword = command->keyword(i, &summary)); i++) {
            add_entry(index, keyword, summary);
        }
    }
    if (command->options) {
        add_blank_line(page);
        help_parameters(page, command->options);
    }
}

static void help_with_model(Report *page, const ModelType *type)
{
    report_line(page, "%s%s", type->name,
                type->most_members > 1    ? " [SPEC...]"
                : type->most_members == 1 ? " [SPEC]"
                                          : "");
    report_line(page, "%c%s; for %s.", toupper(*type->summary), type->summary + 1,
                !type->classification ? "a numeric target"
                : !type->regression   ? "classes"
                                      : "numbers and classes");
    add_details(page, type->details);
    if (type->complexity) {
        Spec *spec = spec_new(type);
        const Richer richer = spec_param(spec, type->complexity, &(Error){0})->richer;
        spec_free(spec);
        add_blank_line(page);
        report_line(page, "The complexity dial turns %s: %s is richer.", type->complexity,
                    richer == RICHER_LOWER ? "lower" : "higher");
    }
    if (type->params) {
        add_blank_line(page);
        help_parameters(page, type->params);
    }
}

static void help_with_topic(const Call *call, const Topic *topic)
{
    report_line(call->report, "%c%s.", toupper(*topic->summary), topic->summary + 1);
    add_details(call->report, topic->details);
    if (topic->list) {
        add_blank_line(call->report);
        topic->list(call->state, call->report);
    }
}

/* Whether `name` is the one asked for; if not, it may still be the nearest. */
static bool is_wanted(Suggestion *wanted, const char *name)
{
    suggest_offer(wanted, name);
    return strcasecmp(wanted->typed, name) == 0;
}

static bool help_with_parameter(Report *page, Suggestion *wanted, const char *owner,
                                const ParamSpec *const *params)
{
    for (; params && *params; params++) {
        if (is_wanted(wanted, (*params)->name)) {
            report_line(page, "In %s:", owner);
            help_parameters(page, PARAM_SPECS(*params));
            return true;
        }
    }
    return false;
}

static bool run_help(Call *call)
{
    Report *page = call->report;
    if (call->words.count == 0) {
        help_overview(page);
        return true;
    }
    Suggestion wanted = {.typed = call->words.items[0].text};
    const Command *command = NULL;
    for (size_t i = 0; (command = command_at(i)); i++) {
        if (is_wanted(&wanted, command->name)) {
            help_with_command(page, command);
            return true;
        }
    }
    for (const Topic *topic = help_topics; topic->name; topic++) {
        if (is_wanted(&wanted, topic->name)) {
            help_with_topic(call, topic);
            return true;
        }
    }
    bool found = help_with_parameter(page, &wanted, "every model", common_params());
    for (const ModelType *const *type = model_types; *type; type++) {
        if (is_wanted(&wanted, (*type)->name)) {
            help_with_model(page, *type);
            return true;
        }
        found |= help_with_parameter(page, &wanted, (*type)->name, (*type)->params);
    }
    for (size_t i = 0; (command = command_at(i)); i++) {
        found |= help_with_parameter(page, &wanted, command->name, command->options);
    }
    if (!found) {
        suggest_error(&wanted, "help on", "`help` lists the topics", call->error);
    }
    return found;
}

static const char *topic_keyword(size_t index, const char **summary)
{
    *summary = help_topics[index].summary;
    return help_topics[index].name;
}

const Command help_command = {
    .name = "help",
    .usage = "[NAME]",
    .summary = "explain a command, model, parameter or topic",
    .details = "Alone, it lists the commands.",
    .most_words = 1,
    .keyword = topic_keyword,
    .takes = TAKES_TOPICS,
    .turn = TURN_AT_ONCE,
    .run = run_help,
};
