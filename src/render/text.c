/* A report's blocks, one under another. */
#include "render/page.h"

#include <string.h>

static bool is_shown(const Block *block, const Layout *layout)
{
    switch (block->kind) {
    case BLOCK_FIELD:
        return false;
    case BLOCK_PLOT:
        return layout->plot_height > 0;
    case BLOCK_GRID:
        for (size_t i = 0; i < block->grid->column_count; i++) {
            if (block->grid->columns[i].title) {
                return block->grid->rows > 0;
            }
        }
        return false;
    default:
        return true;
    }
}

static bool is_figure(const Block *block)
{
    return block->kind == BLOCK_GRID || block->kind == BLOCK_PLOT;
}

/* A blank line follows each grid or plot that has more under it, and sets a plot off from any
 * text above it, and a grid from a paragraph. */
static bool needs_gap(const Block *above, const Block *block)
{
    if (!is_figure(above)) {
        const char *text = above->value.text;
        const bool paragraph =
            *text != '\0' && (above->kind == BLOCK_VERBATIM || text[strlen(text) - 1] == '.');
        return block->kind == BLOCK_PLOT ? *text != '\0' : block->kind == BLOCK_GRID && paragraph;
    }
    return is_figure(block) || *block->value.text != '\0';
}

void render_report(Page *page, const Report *report, const Layout *layout)
{
    const Block *above = NULL;
    for (size_t i = 0; i < report->block_count; i++) {
        const Block *block = &report->blocks[i];
        if (!is_shown(block, layout)) {
            continue;
        }
        if (above && needs_gap(above, block)) {
            page_add_line(page);
        }
        above = block;
        if (block->kind == BLOCK_LINE) {
            render_sentence(page, block->value.text, STYLE_PLAIN, layout);
        } else if (block->kind == BLOCK_VERBATIM) {
            line_add(page_add_line(page), STYLE_PLAIN, block->value.text);
        } else if (block->kind == BLOCK_GRID) {
            render_grid(page, block->grid, layout);
        } else {
            render_plot(page, block->plot, layout);
        }
    }
}
