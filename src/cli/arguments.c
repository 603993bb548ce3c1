#include "cli/arguments.h"

#include "base/memory.h"
#include "base/param.h"
#include "base/suggest.h"
#include "base/words.h"
#include "command/command.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLAG_JSON = 256, FLAG_PLAIN, FLAG_THREADS, FLAG_SEED, FLAG_RESUME, FLAG_VERSION };

typedef struct {
    int code;
    const char *name, *value, *help;
} CommandLineFlag;

static const CommandLineFlag flags[] = {
    {'t', "target", "COL", "the column to predict; the last usable one otherwise"},
    {'e', "execute", "'CMD; CMD'", "run commands and exit; may be repeated"},
    {'f', "file", "SCRIPT", "run a command file and exit; - is standard input"},
    {'D', "define", "NAME=VALUE", "the value of $NAME in commands"},
    {'i', "interactive", NULL, "stay in the workbench after -e or -f"},
    {FLAG_JSON, "json", NULL, "print one JSON object a line for each command"},
    {FLAG_PLAIN, "plain", NULL, "a prompt without panes"},
    {FLAG_THREADS, "threads", "N", "use N cores rather than all"},
    {FLAG_SEED, "seed", "N", "the seed of splits and models; 0 otherwise"},
    {FLAG_RESUME, "resume", NULL, "bring back the last workbench"},
    {'h', "help", NULL, "print this and exit"},
    {FLAG_VERSION, "version", NULL, "print the version and exit"},
};

static bool define_variable(Variables *variables, const char *definition, Error *error)
{
    const char *equals = strchr(definition, '=');
    if (!equals || equals == definition) {
        return FAIL(error, "-D takes NAME=VALUE, not '%s'", definition);
    }
    strings_add(&variables->names, "%.*s", (int)(equals - definition), definition);
    strings_add(&variables->values, "%s", equals + 1);
    return true;
}

/* --threads and --seed are the option command's, and are checked as it would. */
static bool check_option(const char *name, const char *text, Error *error)
{
    const ParamSpec *const *option = command_find("option", error)->options;
    while (!text_equal((*option)->name, name)) {
        option++;
    }
    ParamValue value = {0};
    const bool ok = param_parse(*option, text, &value, error);
    param_free(&value);
    return ok;
}

static bool unknown_flag(const char *word, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (optopt == flags[i].code) {
            return FAIL(error, "--%s takes no value", flags[i].name);
        }
    }
    /* Inside a run of letters, `word` is still the one before. */
    if (optopt != 0) {
        return FAIL(error, "no option -%c", isgraph((unsigned char)optopt) ? optopt : '?');
    }
    char *name = mem_substring(word + 2, strcspn(word + 2, "="));
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        suggest_offer(&suggestion, flags[i].name);
    }
    if (suggestion.nearest) {
        error_set(error, "no option %s; did you mean --%s?", word, suggestion.nearest);
    } else {
        error_set(error, "no option %s", word);
    }
    free(name);
    return false;
}

static bool take_flag(Arguments *arguments, int code, const char *word, Error *error)
{
    switch (code) {
    case 't':
        arguments->target = optarg;
        return true;
    case 'e':
    case 'f':
        *(ScriptArgument *)PUSH(arguments->steps, arguments->step_count) =
            (ScriptArgument){optarg, code == 'f'};
        return true;
    case 'D':
        return define_variable(&arguments->variables, optarg, error);
    case FLAG_THREADS:
        arguments->threads = optarg;
        return check_option("threads", optarg, error);
    case FLAG_SEED:
        arguments->seed = optarg;
        return check_option("seed", optarg, error);
    case ':':
        return FAIL(error, "%s needs a value", word);
    case '?':
        return unknown_flag(word, error);
    default:
        arguments->interactive |= code == 'i';
        arguments->help |= code == 'h';
        arguments->json |= code == FLAG_JSON;
        arguments->plain |= code == FLAG_PLAIN;
        arguments->resume |= code == FLAG_RESUME;
        arguments->version |= code == FLAG_VERSION;
        return true;
    }
}

static bool check_combination(const Arguments *arguments, Error *error)
{
    size_t readers = text_equal(arguments->data, "-");
    for (size_t i = 0; i < arguments->step_count; i++) {
        readers += arguments->steps[i].is_file && text_equal(arguments->steps[i].text, "-");
    }
    if (readers > 1) {
        return FAIL(error, "standard input can be read only once, as data or as commands");
    }
    if (arguments->resume && arguments->data) {
        return FAIL(error, "--resume brings back its own table; leave out %s", arguments->data);
    }
    return !arguments->target || arguments->data || arguments->resume ||
           FAIL(error, "--target needs a data file on the command line");
}

bool arguments_parse(int count, char **words, Arguments *arguments, Error *error)
{
    *arguments = (Arguments){0};
    struct option long_flags[COUNT_OF(flags) + 1] = {{0}};
    Text short_flags = {0};
    text_add(&short_flags, ":");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        long_flags[i] = (struct option){flags[i].name, flags[i].value != NULL, NULL, flags[i].code};
        if (flags[i].code < FLAG_JSON) {
            text_add(&short_flags, "%c%s", flags[i].code, flags[i].value ? ":" : "");
        }
    }
    bool ok = true;
    for (int code;
         ok && (code = getopt_long(count, words, short_flags.chars, long_flags, NULL)) >= 0;) {
        ok = take_flag(arguments, code, words[optind - 1], error);
    }
    text_free(&short_flags);
    if (ok && count - optind > 1) {
        return FAIL(error, "one data file at a time; '%s' is a second", words[optind + 1]);
    }
    arguments->data = ok && optind < count ? words[optind] : NULL;
    return ok && check_combination(arguments, error);
}

void arguments_free(Arguments *arguments)
{
    free(arguments->steps);
    strings_free(&arguments->variables.names);
    strings_free(&arguments->variables.values);
}

static void add_command(Strings *commands, const char *start, const char *word)
{
    if (word) {
        Text quoted = {0};
        words_quote(&quoted, word);
        strings_add(commands, "%s%s", start, text_equal(word, "-") ? word : quoted.chars);
        text_free(&quoted);
    }
}

void arguments_option_commands(const Arguments *arguments, Strings *commands)
{
    add_command(commands, "option threads=", arguments->threads);
    add_command(commands, "option seed=", arguments->seed);
}

/* As one line, so that `load` sees the target coming. */
void arguments_data_commands(const Arguments *arguments, Strings *commands)
{
    Strings parts = {0};
    add_command(&parts, "load ", arguments->data);
    add_command(&parts, "target ", arguments->target);
    if (parts.count == 2) {
        strings_add(commands, "%s ; %s", parts.items[0], parts.items[1]);
    } else {
        strings_merge(commands, &parts);
    }
    strings_free(&parts);
}

bool arguments_answer(const Arguments *arguments, const char *program)
{
    if (!arguments->help) {
        return arguments->version && printf("%s %s\n", program, PACKAGE_VERSION) != 0;
    }
    printf("usage: %s [OPTIONS] [DATA]\n\n"
           "Will this model hold up on new data? DATA is a CSV file, - for standard input,\n"
           "or a built-in table such as sample:diabetes.\n\n",
           program);
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const CommandLineFlag *flag = &flags[i];
        char *spelling = text_format("--%s %s", flag->name, flag->value ? flag->value : "");
        const char brief[] = {'-', (char)flag->code, ',', '\0'};
        printf("  %3s %-21s %s\n", flag->code < FLAG_JSON ? brief : "", spelling, flag->help);
        free(spelling);
    }
    printf("\n`%s -e help` lists the commands; the manual is fitscope(1).\n", program);
    return true;
}

Workspace *arguments_workspace(const Arguments *arguments, Runner *runner)
{
    Workspace *workspace = workspace_new(runner);
    const Variables *variables = &arguments->variables;
    for (size_t i = 0; i < variables->names.count; i++) {
        workspace_define(workspace, variables->names.items[i], variables->values.items[i]);
    }
    return workspace;
}
