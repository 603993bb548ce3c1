#include "tui/draw.h"

#include "base/unicode.h"

#include <stdlib.h>
#include <wchar.h>

enum { ANSI_COLOURS = 8 };

void draw_set_colour(bool wanted)
{
    if (!has_colors() || (!wanted && COLORS <= 0)) {
        return;
    }
    /* Without the terminal's own background, curses would paint a light screen black. */
    if (use_default_colors() == ERR) {
        return;
    }
    start_color();
    for (int colour = 0; colour < ANSI_COLOURS; colour++) {
        init_pair((short)(colour + 1), (short)(wanted ? colour : -1), -1);
    }
    clearok(curscr, TRUE);
}

static attr_t colour_look(int colour)
{
    return colour >= 0 && COLORS > 0 ? (attr_t)COLOR_PAIR(colour + 1) : A_NORMAL;
}

attr_t draw_style(Style style)
{
    const StyleLook look = style_look(style);
    return colour_look(look.colour) | (look.bold ? A_BOLD : 0) | (look.faint ? A_DIM : 0);
}

attr_t draw_accent(void)
{
    return colour_look(COLOR_CYAN);
}

/* Where the locale cannot show a character, or disagrees about its width, columns still line up. */
static void put_glyph(int y, int x, Glyph glyph)
{
    const wchar_t wide = (wchar_t)glyph.code;
    if (wcwidth(wide) != glyph.width) {
        mvaddnstr(y, x, "??", glyph.width);
    } else if (glyph.width > 0) {
        mvaddnwstr(y, x, &wide, 1);
    } else {
        addnwstr(&wide, 1);
    }
}

int draw_scrolled(int y, int x, int width, const char *text, size_t skip, attr_t look)
{
    int used = 0;
    size_t passed = 0;
    attrset((int)look);
    while (*text && passed < skip) {
        passed += (size_t)unicode_next(&text).width;
    }
    used += passed > skip;
    while (*text && width > 0) {
        const Glyph glyph = unicode_next(&text);
        if (used + glyph.width > width) {
            mvaddch(y, x + width - 1, '~');
            used = width;
            break;
        }
        if (glyph.width > 0 || used > 0) {
            put_glyph(y, x + used, glyph);
        }
        used += glyph.width;
    }
    attrset(A_NORMAL);
    return used;
}

int draw_text(int y, int x, int width, const char *text, attr_t look)
{
    if (width <= 0) {
        return 0;
    }
    char *clipped = unicode_clip(text, (size_t)width);
    const int used = draw_scrolled(y, x, width, clipped, 0, look);
    free(clipped);
    return used;
}

int draw_format(int y, int x, int width, attr_t look, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    const int used = draw_text(y, x, width, text_chars(&text), look);
    text_free(&text);
    return used;
}

int draw_right(int y, int x, int width, const char *text, attr_t look)
{
    const int needed = MIN((int)unicode_width(text), width);
    return draw_text(y, x + width - needed, needed, text, look);
}

void draw_line(int y, int x, int width, const Line *line, size_t skip, attr_t look)
{
    int used = 0;
    for (size_t i = 0; i < line->span_count && used < width; i++) {
        const Span *span = &line->spans[i];
        used += draw_scrolled(y, x + used, width - used, span->text, skip,
                              look == A_NORMAL ? draw_style(span->style) : look);
        skip -= skip ? MIN(skip, unicode_width(span->text)) : 0;
    }
}

void draw_fill(int y, int x, int width, attr_t look)
{
    if (width > 0) {
        mvhline(y, x, ' ' | look, width);
    }
}

void draw_notice(Rect area, const char *text, Style style)
{
    const int margin = area.width > 30 ? 2 : 0;
    const int width = MIN(area.width - 2 * margin, 64);
    Page page = {0};
    render_sentence(&page, text, style, &(Layout){.width = (size_t)MAX(width, 1)});
    const int lines = MIN((int)page.count, area.height);
    const int widest = lines == 1 ? MIN((int)unicode_width(text), width) : width;
    for (int i = 0; i < lines; i++) {
        draw_line(area.top + (area.height - lines) / 2 + i, area.left + (area.width - widest) / 2,
                  width, &page.lines[i], 0, A_NORMAL);
    }
    page_free(&page);
}

/* The directions in which a border's cell reaches out. */
enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, LINK_SETS = 16 };

static const wchar_t fine_joints[LINK_SETS + 1] = L" │││─┘┐┤─└┌├─┴┬┼";
static const wchar_t plain_joints[LINK_SETS + 1] = L" |||-+++-+++-+++";

static void join(int y, int x, unsigned links, bool fine)
{
    const wchar_t *joints = fine ? fine_joints : plain_joints;
    wchar_t there[CCHARW_MAX + 1] = {0};
    if (mvinnwstr(y, x, there, 1) == ERR) {
        return;
    }
    for (unsigned set = LINK_SETS - 1; set > 0; set--) {
        if (joints[set] == there[0]) {
            links |= set;
            break;
        }
    }
    mvaddnwstr(y, x, &joints[links], 1);
}

void draw_box(Rect inside, bool fine)
{
    const int top = inside.top - 1;
    const int bottom = inside.top + inside.height;
    const int left = inside.left - 1;
    const int right = inside.left + inside.width;
    attrset(A_DIM);
    for (int x = inside.left; x < right; x++) {
        join(top, x, LEFT | RIGHT, fine);
        join(bottom, x, LEFT | RIGHT, fine);
    }
    for (int y = inside.top; y < bottom; y++) {
        join(y, left, UP | DOWN, fine);
        join(y, right, UP | DOWN, fine);
    }
    join(top, left, DOWN | RIGHT, fine);
    join(top, right, DOWN | LEFT, fine);
    join(bottom, left, UP | RIGHT, fine);
    join(bottom, right, UP | LEFT, fine);
    attrset(A_NORMAL);
}

void draw_split(Rect inside, bool beside, bool fine)
{
    const int top = inside.top - 1;
    const int left = inside.left - 1;
    attrset(A_DIM);
    for (int x = inside.left; x < inside.left + inside.width; x++) {
        join(top, x, LEFT | RIGHT, fine);
    }
    join(top, left, DOWN | RIGHT, fine);
    join(top, inside.left + inside.width, DOWN | LEFT, fine);
    for (int y = inside.top; beside && y <= inside.top + inside.height; y++) {
        join(y, left, y < inside.top + inside.height ? UP | DOWN : UP, fine);
    }
    attrset(A_NORMAL);
}

void draw_focus(Rect inside, bool fine)
{
    for (int x = 0; x < inside.width; x++) {
        draw_scrolled(inside.top - 1, inside.left + x, 1, fine ? "━" : "=", 0, draw_accent());
    }
}

void draw_title(Rect inside, const char *title, attr_t look)
{
    char *clipped = unicode_clip(title, (size_t)MAX(inside.width - 3, 1));
    draw_format(inside.top - 1, inside.left + 1, inside.width - 1, look, " %s ", clipped);
    free(clipped);
}

static bool is_bare_border(int y, int x)
{
    wchar_t there[CCHARW_MAX + 1] = {0};
    return mvinnwstr(y, x, there, 1) != ERR && there[0] && wcschr(L"-=─━", there[0]);
}

void draw_badge(Rect inside, const char *badge, attr_t look)
{
    const int width = (int)unicode_width(badge) + 2;
    const int left = inside.left + inside.width - width;
    for (int x = left; x < left + width; x++) {
        if (x < inside.left || !is_bare_border(inside.top - 1, x)) {
            return;
        }
    }
    draw_format(inside.top - 1, left, width, look, " %s ", badge);
}

void draw_scrollbar(Rect inside, size_t top, size_t count, bool focused, bool fine)
{
    const size_t height = (size_t)MAX(inside.height, 0);
    if (count <= height || height < 2) {
        return;
    }
    const size_t length = MAX(height * height / count, 1);
    const size_t room = count - height;
    const size_t start = (MIN(top, room) * (height - length) + room / 2) / room;
    for (size_t i = start; i < start + length; i++) {
        draw_text(inside.top + (int)i, inside.left + inside.width, 1,
                  fine      ? "┃"
                  : focused ? "#"
                            : ":",
                  focused ? draw_accent() : A_DIM);
    }
}
