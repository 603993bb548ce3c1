#include "cli/lookahead.h"

#include "base/folders.h"
#include "command/command.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct {
    const Variables *variables;
    Strings sourced; /* each file is looked at once, though it may source itself */
} Lookahead;

static bool commands_write_stdout(Lookahead *lookahead, const char *commands, size_t depth);

bool lookahead_can_reread(const char *path)
{
    struct stat status;
    return !text_equal(path, "-") && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

static bool file_writes_stdout(Lookahead *lookahead, const char *path, size_t depth)
{
    Strings *sourced = &lookahead->sourced;
    if (depth > NESTING_LIMIT || strings_find(sourced, path) < sourced->count ||
        !lookahead_can_reread(path)) {
        return false;
    }
    strings_add(sourced, "%s", path);
    Error unused;
    char *commands = script_read(path, &unused);
    const bool found = commands && commands_write_stdout(lookahead, commands, depth + 1);
    free(commands);
    return found;
}

/* A command that writes names its file with out=, or after the kind of file. */
static bool words_write_stdout(Lookahead *lookahead, const Command *command, const Words *words,
                               size_t depth)
{
    bool found = false;
    for (size_t i = 0, position = 0; !found && i < words->count; i++) {
        const Word *word = &words->items[i];
        const bool names_output = word->name ? strcasecmp(word->name, "out") == 0 : position++ == 1;
        char *path = home_expanded(word->text);
        found = command->writes ? names_output && outfile_is_stdout(path)
                                : file_writes_stdout(lookahead, path, depth);
        free(path);
    }
    return found;
}

static bool statement_writes_stdout(Lookahead *lookahead, const char *statement, size_t depth)
{
    Error unused;
    char *name = mem_substring(statement, strcspn(statement, " \t("));
    const Command *command = command_find(name, &unused);
    Words words;
    bool found = false;
    if (command && (command->writes || command->takes == TAKES_SCRIPTS) &&
        words_split(statement + strlen(name), &words, &unused)) {
        found = words_write_stdout(lookahead, command, &words, depth);
        words_free(&words);
    }
    free(name);
    return found;
}

static bool commands_write_stdout(Lookahead *lookahead, const char *commands, size_t depth)
{
    ScriptCursor cursor = {.at = commands};
    bool found = false;
    for (char *typed; !found && (typed = script_next(&cursor));) {
        Error unused;
        char *statement = script_expand(typed, lookahead->variables, &unused);
        found = statement && statement_writes_stdout(lookahead, statement, depth);
        free(statement);
        free(typed);
    }
    return found;
}

bool lookahead_writes_stdout(const char *commands, const Variables *variables)
{
    Lookahead lookahead = {.variables = variables};
    const bool found = commands_write_stdout(&lookahead, commands, 0);
    strings_free(&lookahead.sourced);
    return found;
}
