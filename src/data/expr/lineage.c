/* A formula spells names exactly, and reads only columns before its own. */
#include "data/expr/lineage.h"

#include "data/expr.h"
#include "data/read/dictionary.h"

#include <string.h>

static bool add_name(void *names, const char *name, Error *error)
{
    int32_t unused;
    return dictionary_add(names, name, strlen(name), 0, &unused, error);
}

bool lineage_mark_sources(const Table *table, bool *marked, Error *error)
{
    Dictionary read = {};
    bool ok = true;
    for (size_t c = table->column_count; ok && c-- > 0;) {
        const Column *column = table->columns[c];
        marked[c] = marked[c] || dictionary_find(&read, column->name, strlen(column->name)) >= 0;
        ok = !marked[c] || !column->formula ||
             expr_visit_names(column->formula, add_name, &read, error);
    }
    dictionary_free(&read);
    return ok;
}

typedef struct {
    Dictionary flagged; /* each one's `line` is its flags */
    uint8_t flags;
} Inheritance;

static bool inherit(void *context, const char *name, Error *)
{
    Inheritance *inheritance = context;
    const int32_t found = dictionary_find(&inheritance->flagged, name, strlen(name));
    inheritance->flags |= found >= 0 ? (uint8_t)inheritance->flagged.items[found].line : 0;
    return true;
}

bool lineage_pass_flags(const Table *table, uint8_t *flags, Error *error)
{
    Inheritance inheritance = {};
    bool ok = true;
    for (size_t c = 0; ok && c < table->column_count; c++) {
        const Column *column = table->columns[c];
        int32_t unused;
        inheritance.flags = flags[c];
        ok = !column->formula || expr_visit_names(column->formula, inherit, &inheritance, error);
        flags[c] = inheritance.flags;
        ok = ok && (!flags[c] || dictionary_add(&inheritance.flagged, column->name,
                                                strlen(column->name), flags[c], &unused, error));
    }
    dictionary_free(&inheritance.flagged);
    return ok;
}
