#include "render/cell.h"

#include <math.h>

static const double SMALLEST_PLAIN = 1e-4;
static const double LARGEST_PLAIN = 1e12;

static bool is_plain(double size)
{
    return size == 0 || (size >= SMALLEST_PLAIN && size < LARGEST_PLAIN);
}

static int decimals_for(double size)
{
    if (size == 0 || size >= LARGEST_PLAIN) {
        return 0;
    }
    /* Measured as it will be rounded, so that 99.999 gets the decimals of 100. */
    const int exponent = (int)floor(log10(size * (size < 0.5 ? 1.0005 : 1.00005)));
    return exponent < 0 ? 2 - exponent : MAX(3 - exponent, 0);
}

static NumberText with_decimals(double value, int decimals)
{
    NumberText text;
    if (is_plain(fabs(value))) {
        snprintf(text.chars, sizeof text.chars, "%.*f", MIN(decimals, 9), value == 0 ? 0 : value);
    } else {
        snprintf(text.chars, sizeof text.chars, "%.2e", value);
    }
    return text;
}

NumberText number_shown(double value)
{
    return isfinite(value) ? with_decimals(value, decimals_for(fabs(value))) : (NumberText){"-"};
}

NumberText number_in_column(double value, int decimals)
{
    return decimals == OWN_DECIMALS || !isfinite(value) ? number_shown(value)
                                                        : with_decimals(value, decimals);
}

int cells_decimals(const Value *cells, size_t count, size_t stride)
{
    double least = INFINITY;
    double most = 0;
    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        const Value *cell = &cells[i * stride];
        if (cell->kind == VALUE_NUMBER && isfinite(cell->number) && cell->number != 0) {
            least = fmin(least, fabs(cell->number));
            most = fmax(most, fabs(cell->number));
            whole = whole && cell->number == floor(cell->number);
        }
    }
    /* A column of ones and zeros is more likely perfect scores than counts. */
    if (whole && most > 1) {
        return 0;
    }
    const int decimals = decimals_for(most >= SMALLEST_PLAIN ? most : 1);
    const bool close = most <= 10 * least || (most < 10 && least * pow(10, decimals) >= 10);
    return close ? decimals : OWN_DECIMALS;
}

void render_histogram(Text *text, const double *counts, size_t count, bool braille)
{
    static const char *const ascii[] = {" ", ".", ":", "|", "#"};
    static const char *const dots[] = {" ", "\u28c0", "\u28e4", "\u28f6", "\u28ff"};
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        most = isfinite(counts[i]) ? fmax(most, counts[i]) : most;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t level = counts[i] > 0 ? (size_t)fmin(ceil(4 * counts[i] / most), 4) : 0;
        text_add(text, "%s", (braille ? dots : ascii)[level]);
    }
}

/* Both ends get the decimals of the larger, unless the smaller would then lose its sign or size. */
static void add_interval(Text *text, double low, double high)
{
    const double larger = fmax(fabs(low), fabs(high));
    const bool alike = isfinite(low + high) && fmin(fabs(low), fabs(high)) >= larger / 200;
    text_add(text, "%s .. %s",
             (alike ? with_decimals(low, decimals_for(larger)) : number_shown(low)).chars,
             (alike ? with_decimals(high, decimals_for(larger)) : number_shown(high)).chars);
}

static void add_numbers(Text *text, const Value *value, Show show, bool braille)
{
    if (show == SHOW_HISTOGRAM) {
        render_histogram(text, value->numbers, value->count, braille);
        return;
    }
    if (show == SHOW_INTERVAL && value->count == 2) {
        add_interval(text, value->numbers[0], value->numbers[1]);
        return;
    }
    for (size_t i = 0; i < value->count; i++) {
        const double number = value->numbers[i];
        text_add(text, "%s%s", i > 0 ? " " : "",
                 (show == SHOW_EXACT ? number_exact(number) : number_shown(number)).chars);
    }
}

static bool has_a_number(const Value *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (isfinite(list->numbers[i])) {
            return true;
        }
    }
    return false;
}

char *cell_text(const Value *value, Show show, int decimals, bool braille)
{
    Text text = {0};
    if (value->kind == VALUE_TEXT) {
        text_add(&text, "%s", value->text);
    } else if (value->kind == VALUE_BOOL) {
        text_add(&text, "%s", value->number != 0 ? "yes" : "no");
    } else if (value->kind == VALUE_NUMBERS && has_a_number(value)) {
        add_numbers(&text, value, show, braille);
    } else if (value->kind == VALUE_NUMBERS || value_is_null(value)) {
        return mem_string("");
    } else if (show == SHOW_EXACT) {
        text_add(&text, "%s", number_exact(value->number).chars);
    } else if (value->kind == VALUE_INTEGER) {
        text_add(&text, "%s", number_grouped((size_t)value->number).chars);
    } else {
        text_add(&text, "%s", number_in_column(value->number, decimals).chars);
    }
    return text_take(&text);
}
