/* The input is a line of options for `load`, then the file. */
#include "harness.h"

#include "base/words.h"

#include <string.h>

/* Retyping reads the file again, by another path through the reader. */
static void retype_a_column(Workspace *workspace, size_t choice)
{
    static const char *const types[] = {"number", "category", "category fold=yes", "date"};
    State *state = workspace_state(workspace);
    const Table *table = state->table;
    Text name = {0};
    words_quote(&name, table->columns[choice / COUNT_OF(types) % table->column_count]->name);
    harness_run(workspace, "type %s %s", name.chars, types[choice % COUNT_OF(types)]);
    text_free(&name);
    state_release(state);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *line_end = memchr(bytes, '\n', size);
    if (!line_end) {
        return -1;
    }
    const size_t options = (size_t)(line_end - bytes);
    const char *path = harness_file(line_end + 1, size - options - 1);
    Workspace *workspace = harness_workspace();
    if (harness_run(workspace, "load %s %.*s", path, (int)options, (const char *)bytes)) {
        harness_run(workspace, "describe");
        harness_run(workspace, "rows 2");
        retype_a_column(workspace, size);
    }
    workspace_free(workspace);
    return 0;
}
