#include "command/outline.h"

Column *outline_column(const Column *column)
{
    Column *outline = mem_small(1, sizeof *outline);
    *outline = (Column){.references = 1,
                        .name = mem_string(column->name),
                        .type = column->type,
                        .formula = column->formula ? mem_string(column->formula) : NULL,
                        .unusable = column->unusable};
    return outline;
}

Table *outline_table(const Table *table)
{
    Table *outline = table_new(table->name, table->rows, table->column_count);
    outline->checksum = table->checksum;
    for (size_t c = 0; c < table->column_count; c++) {
        outline->columns[c] = outline_column(table->columns[c]);
    }
    return outline;
}
