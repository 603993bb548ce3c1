/* The input is a command file. It starts on table.csv, and goes on past its errors. */
#include "harness.h"

#include "command/complete.h"
#include "command/script.h"

#include <stdlib.h>
#include <string.h>

enum { STATEMENT_LIMIT = 12 };

/* No path leaves the working folder without a slash, a ~ or an escape. Expressions name no file. */
static bool stays_in_folder(const char *statement)
{
    return !strpbrk(statement, "/~\\") || text_starts_with(statement, "derive ") ||
           text_starts_with(statement, "filter ") || text_starts_with(statement, "assert ");
}

static void complete(Workspace *workspace, const char *line)
{
    State *state = workspace_state(workspace);
    Completion completion = complete_line(state, line);
    require(completion.start <= strlen(line), "a completion starts within its line");
    strings_free(&completion.matches);
    state_release(state);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Workspace *workspace = harness_workspace();
    workspace_define(workspace, "NAME", "x");
    harness_run(workspace, "load table.csv");
    char *text = mem_substring((const char *)bytes, size);
    ScriptCursor cursor = {.at = text};
    char *statement = NULL;
    for (size_t i = 0; i < STATEMENT_LIMIT && (statement = script_next(&cursor)); i++) {
        if (stays_in_folder(statement)) {
            complete(workspace, statement);
            harness_run(workspace, "%s", statement);
        }
        free(statement);
    }
    free(text);
    workspace_free(workspace);
    return 0;
}
