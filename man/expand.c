/* Copies a man page's template from standard input, filling in reference text from `help`, so that
 * the two cannot differ. It replaces the lines @commands, @models and @topic NAME. */
#include "command/command.h"
#include "pipeline/catalog.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SOURCE_WIDTH = 60 };

typedef struct {
    Workspace *workspace;
    bool headed; /* the report's first line is a heading, rather than to be left out */
} Expander;

static void put_escaped(const char *text, bool fold)
{
    size_t column = 0;
    for (; *text; text++, column++) {
        if (fold && *text == ' ' && column > SOURCE_WIDTH && text[1] && text[1] != ' ') {
            putchar('\n');
            text++;
            column = 0;
        }
        static const char special[] = "\\-'`^~\"";
        static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                              "\\(ha", "\\(ti", "\\(dq"};
        const char *found = strchr(special, *text);
        if (found) {
            fputs(escapes[found - special], stdout);
            column += strlen(escapes[found - special]) - 1;
        } else {
            printf("%s%c", column == 0 && *text == '.' ? "\\&" : "", *text);
        }
    }
    putchar('\n');
}

/* A row's first cell is the tag, and the rest its paragraph. */
static void put_grid(const Grid *grid)
{
    for (size_t row = 0; row < grid->rows; row++) {
        size_t shown = 0;
        Text rest = {0};
        for (size_t column = 0; column < grid->column_count; column++) {
            const char *text = grid->cells[row * grid->column_count + column].text;
            if (!grid->columns[column].title || !text) {
                continue;
            }
            if (shown++ == 0) {
                fputs(".TP\n.B ", stdout);
                put_escaped(text, false);
            } else {
                text_add(&rest, "%s%s", rest.length ? ": " : "", text);
            }
        }
        put_escaped(text_chars(&rest), true);
        text_free(&rest);
    }
}

static bool is_example(const Report *report, size_t index)
{
    return index < report->block_count && report->blocks[index].kind == BLOCK_VERBATIM &&
           *report->blocks[index].value.text;
}

static bool put_report(void *self, Report *report, Error *error)
{
    (void)error;
    const Expander *expander = self;
    if (expander->headed) {
        fputs(".SS ", stdout);
        put_escaped(report_headline(report), false);
    }
    bool opening = true;
    for (size_t i = 1; i < report->block_count; i++) {
        const Block *block = &report->blocks[i];
        if (block->kind == BLOCK_GRID) {
            put_grid(block->grid);
        } else if (block->kind == BLOCK_LINE) {
            fputs(opening ? "" : ".PP\n", stdout);
            put_escaped(block->value.text, true);
            opening = false;
        } else if (is_example(report, i)) {
            fputs(is_example(report, i - 1) ? "" : ".PP\n.EX\n", stdout);
            put_escaped(block->value.text, false);
            fputs(is_example(report, i + 1) ? "" : ".EE\n", stdout);
        }
    }
    return true;
}

static bool put_help(Expander *expander, const char *name, bool headed)
{
    expander->headed = headed;
    char *command = text_format("help %s", name);
    const Host host = {.self = expander, .on_report = put_report};
    const bool ok = workspace_run(expander->workspace, command, NULL, &host, NULL) == ERROR_NONE;
    free(command);
    return ok;
}

static bool expand_line(Expander *expander, const char *line)
{
    bool ok = true;
    if (text_equal(line, "@commands\n")) {
        for (const CommandFamily *const *family = command_families; *family; family++) {
            fputs(".SH ", stdout);
            for (const char *letter = (*family)->title; *letter; letter++) {
                putchar(toupper(*letter));
            }
            putchar('\n');
            for (const Command *const *command = (*family)->commands; *command; command++) {
                ok = ok && put_help(expander, (*command)->name, true);
            }
        }
    } else if (text_equal(line, "@models\n")) {
        for (const ModelType *const *type = model_types; *type; type++) {
            ok = ok && put_help(expander, (*type)->name, true);
        }
    } else if (text_starts_with(line, "@topic ")) {
        ok = put_help(expander, line + strlen("@topic "), false);
    } else {
        fputs(line, stdout);
    }
    return ok;
}

int main(void)
{
    Expander expander = {.workspace = workspace_new(NULL)};
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, stdin) > 0) {
        ok = expand_line(&expander, line);
    }
    free(line);
    workspace_free(expander.workspace);
    return ok && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
