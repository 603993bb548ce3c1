/* Bounds the memory that only the undo history and past runs hold. The newest is kept first. */
#include "command/internal.h"
#include "command/outline.h"
#include "data/read/origin.h"

#include <search.h>

enum { RETAINED_BYTES = 128 << 20, LEVEL_BYTES = 32 };

static size_t column_bytes(const Column *column)
{
    return !column ? 0
                   : column->rows * (column->values ? sizeof(double) : sizeof(int32_t)) +
                         column->level_count * LEVEL_BYTES;
}

static size_t bytes_replaced(const Table *old, const Table *now)
{
    size_t bytes = 0;
    for (size_t c = 0; old && old != now && c < old->column_count; c++) {
        const bool stays = now && c < now->column_count && now->columns[c] == old->columns[c];
        bytes += stays ? 0 : column_bytes(old->columns[c]);
    }
    return bytes;
}

size_t retention_bytes_replaced(const State *old, const State *now)
{
    return bytes_replaced(old->whole, now->whole) +
           (old->table != old->whole ? bytes_replaced(old->table, now->table) : 0) +
           (old->filter != now->filter ? column_bytes(old->filter) : 0) +
           (old->sealed != now->sealed ? column_bytes(old->sealed) : 0);
}

/* The tables and columns that are to stay, each counted once. */
typedef struct {
    void *addresses; /* a tsearch() tree */
    size_t bytes;
    Table *outlined, *outline; /* the latest pair, as neighbouring runs tend to share a table */
} Retained;

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void leave_alone(void *address)
{
    (void)address;
}

static bool is_retained(const Retained *retained, const void *address)
{
    return !address || tfind(address, &retained->addresses, compare_addresses);
}

/* All or none. Those that are `exempt` stay whatever their size, and are not counted. */
static bool retain_columns(Retained *retained, Column *const *columns, size_t count, bool exempt)
{
    size_t bytes = 0;
    for (size_t c = 0; !exempt && c < count; c++) {
        bytes += is_retained(retained, columns[c]) ? 0 : column_bytes(columns[c]);
    }
    if (retained->bytes + bytes > RETAINED_BYTES) {
        return false;
    }
    retained->bytes += bytes;
    for (size_t c = 0; c < count; c++) {
        (void)tsearch(columns[c], &retained->addresses, compare_addresses);
    }
    return true;
}

static bool retain_column(Retained *retained, Column *column, bool exempt)
{
    return !column || column_is_outline(column) || retain_columns(retained, &column, 1, exempt);
}

static bool retain_table(Retained *retained, const Table *table, bool exempt)
{
    return table_is_outline(table) || is_retained(retained, table) ||
           (retain_columns(retained, table->columns, table->column_count, exempt) &&
            tsearch(table, &retained->addresses, compare_addresses));
}

static bool retain_state(Retained *retained, const State *state, bool exempt)
{
    return retain_table(retained, state->whole, exempt) &&
           retain_table(retained, state->table, exempt) &&
           retain_column(retained, state->filter, exempt) &&
           retain_column(retained, state->sealed, exempt);
}

static bool same_load(const Table *a, const Table *b)
{
    return a && b && a->origin == b->origin && (a->origin || a->columns[0] == b->columns[0]);
}

/* The last change can always be undone, and the table before the last load costs nothing. */
static size_t count_steps_to_keep(Retained *retained, const State *now, const Changes *undo)
{
    size_t steps = 0;
    for (bool reloaded = false; steps < undo->count; steps++) {
        const State *state = undo->items[undo->count - 1 - steps].state;
        const bool previous_table = !reloaded && !same_load(state->whole, now->whole);
        reloaded |= previous_table;
        if (!retain_state(retained, state, steps == 0 || previous_table)) {
            break;
        }
    }
    return steps;
}

static void shed_table(Retained *retained, Table **table)
{
    if (retain_table(retained, *table, false)) {
        return;
    }
    if (retained->outlined != *table) {
        table_release(retained->outlined);
        table_release(retained->outline);
        retained->outlined = table_retain(*table);
        retained->outline = outline_table(*table);
    }
    table_release(*table);
    *table = table_retain(retained->outline);
}

static void shed_column(Retained *retained, Column **column)
{
    if (!retain_column(retained, *column, false)) {
        Column *outline = outline_column(*column);
        column_release(*column);
        *column = outline;
    }
}

/* Puts outlines in place of what does not fit. What came through a pipe could not be read again. */
static void shed_state(Retained *retained, State **state)
{
    const Origin *origin = (*state)->whole ? (*state)->whole->origin : NULL;
    if (origin && origin->piped.bytes) {
        (void)retain_table(retained, (*state)->whole, true);
        (void)retain_table(retained, (*state)->table, true);
        (void)retain_column(retained, (*state)->sealed, true);
    }
    if (retain_state(retained, *state, false)) {
        return;
    }
    State *lighter = state_copy(*state);
    shed_table(retained, &lighter->whole);
    shed_table(retained, &lighter->table);
    shed_column(retained, &lighter->sealed);
    shed_column(retained, &lighter->filter);
    state_release(*state);
    *state = lighter;
}

size_t retention_trim(Workspace *workspace)
{
    if (workspace->retained_bytes <= RETAINED_BYTES) {
        return 0;
    }
    Retained retained = {0};
    (void)retain_state(&retained, workspace->state, true);
    const size_t steps = count_steps_to_keep(&retained, workspace->state, &workspace->undo);
    for (size_t i = workspace->run_count; i-- > 0;) {
        shed_state(&retained, &workspace->runs[i].state);
        shed_state(&retained, &workspace->runs[i].before);
    }
    workspace->retained_bytes = retained.bytes;
    table_release(retained.outlined);
    table_release(retained.outline);
    tdestroy(retained.addresses, leave_alone);
    return workspace->undo.count - steps;
}
