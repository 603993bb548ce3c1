#include "data/read/shape.h"

/* The top row has no say, and a tie goes to values: a short file may be half names and units. */
Shape shape_of(const Head *head, size_t width)
{
    Shape shape = {.head = head, .width = width, .has_values = mem_small(width, sizeof(bool))};
    size_t top = 0;
    while (top < head->row_count && !shape_fits(&shape, top)) {
        top++;
    }
    top = MAX(top + (top + 1 < head->row_count), head->row_count / 4);
    for (size_t field = 0; field < width; field++) {
        size_t kinds[CELL_WORD + 1] = {0};
        for (size_t row = top; row < head->row_count; row++) {
            kinds[head_kind(head, row, field)] += shape_fits(&shape, row);
        }
        shape.has_values[field] = kinds[CELL_VALUE] > 0 && kinds[CELL_VALUE] >= kinds[CELL_WORD];
        shape.value_columns += shape.has_values[field];
    }
    return shape;
}

size_t shape_count(const Shape *shape, size_t row, CellKind kind)
{
    size_t count = 0;
    for (size_t field = 0; field < shape->width; field++) {
        count += shape->has_values[field] && head_kind(shape->head, row, field) == kind;
    }
    return count;
}

size_t shape_recurring(const Shape *shape, size_t row)
{
    const Head *head = shape->head;
    size_t count = 0;
    for (size_t field = 0; field < shape->width; field++) {
        const char *text = head_text(head, row, field);
        bool recurs = false;
        for (size_t below = row + 1; below < head->row_count && !recurs; below++) {
            recurs = head_kind(head, row, field) == CELL_WORD &&
                     strcmp(text, head_text(head, below, field)) == 0;
        }
        count += recurs;
    }
    return count;
}
