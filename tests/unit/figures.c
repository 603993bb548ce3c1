/* Plots as text and SVG. */
#include "support/session.h"

#include "base/random.h"
#include "base/unicode.h"
#include "render/axis.h"
#include "render/render.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The caller frees these two. */
static char *text_of(const Plot *plot, Layout layout)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    Page page = {0};
    render_plot(&page, plot, &layout);
    page_write(&page, false, stream);
    page_free(&page);
    fclose(stream);
    return text;
}

static char *svg_of(const Plot *plot)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    render_svg(plot, stream);
    fclose(stream);
    return text;
}

static void assert_drawn(const Plot *plot, size_t width, size_t height, const char *expected)
{
    char *text = text_of(plot, (Layout){.width = width, .plot_height = height, .untitled = true});
    assert_string_equal(text, expected);
    free(text);
}

static Series *add(Plot *plot, const char *name, SeriesShape shape, SeriesRole role,
                   const double *y, size_t count)
{
    Error error;
    Series *series = plot_add_series(plot, name, shape, role, count, &error);
    memcpy(series->y, y, count * sizeof *y);
    return series;
}

static void a_wild_curve_is_clipped_and_marked(void **state)
{
    Plot *plot = plot_new("fit", "Fit");
    plot_name_axes(plot, "x", "y");
    add(plot, "data", SERIES_POINTS, ROLE_DATA, (double[]){4, 3, 0, 1, 0}, 5);
    add(plot, "fit", SERIES_LINE, ROLE_MODEL, (double[]){0, 1, 2, 3, 1e30}, 5)->clipped = true;
    assert_drawn(plot, 44, 7,
                 "y               .:o data  * fit  ^ off scale\n"
                 "4 +o                             *^^^^^^^^^^\n"
                 "  |          o              ******\n"
                 "2 +               **********\n"
                 "  |     **********               o\n"
                 "0 +*****               o                   o\n"
                 "   0 ------- 1 ------- 2 ------- 3 ------- x\n");
    plot_free(plot);
}

static void a_model_with_a_long_name_goes_by_its_kind(void **state)
{
    Plot *plot = plot_new("fit", "Fit");
    plot_name_axes(plot, "x", "y");
    add(plot, "data", SERIES_POINTS, ROLE_DATA, (double[]){4, 3, 0}, 3);
    add(plot, "boost n_estimators=500 max_depth=3", SERIES_LINE, ROLE_MODEL, (double[]){0, 1, 2},
        3);
    char *narrow = text_of(plot, (Layout){.width = 44, .plot_height = 7, .untitled = true});
    char *wide = text_of(plot, (Layout){.width = 60, .plot_height = 7, .untitled = true});
    assert_non_null(strstr(narrow, "* boost\n"));
    assert_non_null(strstr(wide, "* boost n_estimators=500 max_depth=3\n"));
    free(narrow);
    free(wide);
    plot_free(plot);
}

static void a_tiny_bar_has_the_decimals_of_the_others(void **state)
{
    Plot *plot = plot_new("importance", "Importance");
    strings_add(&plot->labels, "a");
    strings_add(&plot->labels, "b");
    add(plot, "lost", SERIES_BARS, ROLE_DATA, (double[]){0.249, -1.18e-5}, 2);
    char *text = text_of(plot, (Layout){.width = 44, .plot_height = 7, .untitled = true});
    assert_non_null(strstr(text, " 0.249\n"));
    assert_non_null(strstr(text, " 0.000\n"));
    free(text);
    plot_free(plot);
}

static void bars_share_a_row_when_rows_are_short(void **state)
{
    Plot *plot = plot_new("compare", "");
    strings_add(&plot->labels, "tree");
    strings_add(&plot->labels, "岭回归");
    add(plot, "train", SERIES_BARS, ROLE_TRAIN, (double[]){1, 0.5}, 2);
    Series *test = add(plot, "test", SERIES_BARS, ROLE_TEST, (double[]){0.6, -0.25}, 2);
    Error error;
    assert_true(plot_add_band(plot, test, &error));
    test->low[0] = 0.4;
    test->high[0] = 0.8;
    assert_drawn(plot, 44, 7,
                 "                             = train  # test\n"
                 "tree         |======================   1.000\n"
                 "             |########[####----]       0.600\n"
                 "岭回归       |===========              0.500\n"
                 "        #####|                        -0.250\n"
                 "       ------+----------+----------+-\n"
                 "             0         0.5        1.0\n");
    assert_drawn(plot, 44, 4,
                 "                             = train  # test\n"
                 "tree       |######[####==]====  1.000  0.600\n"
                 "岭回归 ####|=========           0.500 -0.250\n"
                 "       --- 0 ----- 0.5 --- 1.0\n");
    plot_free(plot);
}

static void a_test_bar_shows_beside_an_equal_training_bar(void **state)
{
    Plot *plot = plot_new("compare", "");
    strings_add(&plot->labels, "a");
    strings_add(&plot->labels, "b");
    add(plot, "train", SERIES_BARS, ROLE_TRAIN, (double[]){1, 0.6169}, 2);
    add(plot, "test", SERIES_BARS, ROLE_TEST, (double[]){0.8, 0.6171}, 2);
    char *text = text_of(plot, (Layout){.width = 44, .plot_height = 4});
    assert_non_null(strstr(text, "b |####"));
    free(text);
    plot_free(plot);
}

static void held_out_points_do_not_bury_the_training_points(void **state)
{
    static const double heights[] = {0.5, 0.5, 0.5, 0.5};
    Plot *plot = plot_new("fit", "");
    Series *train = add(plot, "", SERIES_POINTS, ROLE_TRAIN, heights, 4);
    add(plot, "", SERIES_POINTS, ROLE_TEST, heights, 2);
    memset(train->x, 0, train->count * sizeof *train->x);
    char *text = text_of(plot, (Layout){.width = 30, .plot_height = 6});
    assert_non_null(strchr(text, 'x'));
    assert_ptr_equal(strchr(text, 'x'), strrchr(text, 'x'));
    assert_non_null(strchr(text, 'o'));
    free(text);
    plot_free(plot);
}

static void a_class_that_is_its_own_mark_is_named_once(void **state)
{
    static const char *const names[] = {"3", "4 0.73", "55"};
    Plot *plot = plot_new("roc", "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        add(plot, names[i], SERIES_LINE, ROLE_GROUP, (double[]){0, 1}, 2)->group = i;
    }
    char *text = text_of(plot, (Layout){.width = 40, .plot_height = 8});
    assert_non_null(strstr(text, "  3  4 0.73  5 55\n"));
    free(text);
    plot_free(plot);
}

static void long_labels_keep_their_levels(void **state)
{
    Plot *plot = plot_new("coef", "");
    strings_add(&plot->labels, "neighbourhood of the house=North");
    strings_add(&plot->labels, "neighbourhood of the house=South");
    add(plot, "", SERIES_BARS, ROLE_DATA, (double[]){1, 2}, 2);
    char *text = text_of(plot, (Layout){.width = 54, .plot_height = 6});
    assert_non_null(strstr(text, "~=North"));
    assert_non_null(strstr(text, "~=South"));
    free(text);
    plot_free(plot);
}

static void a_large_matrix_becomes_a_list_of_mistakes(void **state)
{
    static const double counts[3][3] = {{50, 2, 0}, {7, 30, 2}, {0, 0, 9}};
    Plot *plot = plot_new("confusion", "");
    plot_name_axes(plot, "said", "was");
    for (size_t i = 0; i < 3; i++) {
        strings_add(&plot->labels, "%c", (int)('a' + i));
        add(plot, "", SERIES_COUNTS, ROLE_TEST, counts[i], 3);
    }
    assert_drawn(plot, 44, 4,
                 "was   a    b    c   right\n"
                 "a   [50]   2    .     96%\n"
                 "b     7  [30]   2     76%\n"
                 "c     .    .   [9]   100%\n");
    assert_drawn(plot, 44, 3,
                 "commonest mistakes (was -> said)\n"
                 " 7  b -> a\n"
                 " 2  a -> b\n");
    plot_free(plot);
}

static void assert_ticks(Domain domain, const char *expected)
{
    Axis axis;
    axis_fit(&axis, &domain,
             &(AxisRoom){.cells = 60, .ideal_gap = 12, .least_gap = 3, .letter = 1});
    Text labels = {0};
    for (size_t i = 0; i < axis.tick_count; i++) {
        text_add(&labels, "%s%s", i > 0 ? " " : "", tick_label(&axis.ticks[i]));
    }
    assert_string_equal(text_chars(&labels), expected);
    text_free(&labels);
}

static void ticks_are_round(void **state)
{
    assert_ticks((Domain){.low = 0, .high = 1}, "0 0.2 0.4 0.6 0.8 1.0");
    assert_ticks((Domain){.low = 12789, .high = 755000}, "200k 400k 600k");
    assert_ticks((Domain){.low = 1700000003, .high = 1700000297},
                 "1700000100 1700000200 1700000300");
    assert_ticks((Domain){.low = -3e-12, .high = 5e-12}, "-2e-12 0 2e-12 4e-12");
    assert_ticks((Domain){.low = 1, .high = 3, .whole = true}, "1 2 3");
    assert_ticks((Domain){.low = 1e-4, .high = 100, .log = true}, "1e-4 0.01 1 100");
    assert_ticks((Domain){.low = 1, .high = 50, .log = true}, "1 2 5 10 20 50");
    assert_ticks((Domain){.low = 19700, .high = 20100, .dates = true},
                 "2024-01 2024-04 2024-07 2024-10 2025-01");
}

static void a_tick_stands_where_its_label_says(void **state)
{
    Rng stream = {3};
    for (int trial = 0; trial < 2000; trial++) {
        const double size = pow(10, rng_normal(&stream) * 2 - 6 + 16 * (trial % 2));
        Domain domain = {.low = size * rng_normal(&stream) * 5};
        domain.high = domain.low + size;
        const AxisRoom room = {4 + rng_below(&stream, 60), 3, 1, 0};
        Axis axis;
        axis_fit(&axis, &domain, &room);
        assert_true(axis.tick_count >= 2);
        assert_true(axis_holds(&axis, axis_position(&axis, domain.low)));
        assert_true(axis_holds(&axis, axis_position(&axis, domain.high)));
        for (size_t i = 0; i < axis.tick_count; i++) {
            static const char suffixes[] = "kMGT";
            char *suffix = NULL;
            double value = strtod(tick_label(&axis.ticks[i]), &suffix);
            value *= *suffix ? pow(1000, (double)(strchr(suffixes, *suffix) - suffixes + 1)) : 1;
            assert_near(axis_position(&axis, value), round(axis.ticks[i].position), 1e-6);
        }
    }
}

static const char *any_name(Rng *stream)
{
    static const char *const names[] = {
        "",
        "x",
        "held out",
        "北京市の名前",
        "e\xcc\x81",
        "\xcc\x81",
        "</text><script>&",
        "\xff\xef\xbf\xbf",
        "\x1b[2J\r\xe2\x80\xae\xe2\x80\xac",
        "a name that is far too long to fit in most of the places where it goes"};
    return names[rng_below(stream, COUNT_OF(names))];
}

static void fill(double *values, size_t count, Rng *stream)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, 0, DBL_MAX, -DBL_MAX, DBL_TRUE_MIN};
    static const double sizes[] = {0, 1e-300, 1e-9, 1, 1, 300, 1e12, 1e300};
    const double centre = sizes[rng_below(stream, COUNT_OF(sizes))];
    const double spread = sizes[rng_below(stream, COUNT_OF(sizes))];
    const bool marred = rng_below(stream, 4) == 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = marred && rng_below(stream, 4) == 0 ? odd[rng_below(stream, COUNT_OF(odd))]
                                                        : centre + spread * rng_normal(stream);
    }
}

static void add_any_series(Plot *plot, SeriesShape shape, size_t count, Rng *stream)
{
    Error error;
    const SeriesRole role = (SeriesRole)rng_below(stream, ROLE_GROUP + 1);
    Series *series =
        shape == SERIES_REGIONS
            ? plot_add_regions(plot, (PlotRange){0, 1}, 1 + count, (PlotRange){-5, 5}, 3, &error)
            : plot_add_series(plot, any_name(stream), shape, role, count, &error);
    series->group = rng_below(stream, 40);
    series->clipped = rng_below(stream, 3) == 0;
    for (size_t i = 0; shape >= SERIES_REGIONS && i < series->count; i++) {
        if (series->groups) {
            series->groups[i] = rng_below(stream, 30);
        } else {
            series->y[i] = rng_below(stream, 2000);
        }
    }
    if (shape <= SERIES_LINE) {
        fill(series->x, count, stream);
    }
    if (shape < SERIES_REGIONS) {
        fill(series->y, count, stream);
    }
    if (shape < SERIES_REGIONS && rng_below(stream, 3) == 0 &&
        plot_add_band(plot, series, &error)) {
        fill(series->low, count, stream);
        fill(series->high, count, stream);
    }
}

static Plot *any_plot(Rng *stream)
{
    Plot *plot = plot_new("", any_name(stream));
    plot_name_axes(plot, any_name(stream), any_name(stream));
    plot->log_x = rng_below(stream, 5) == 0;
    plot->x_dates = plot->y_dates = rng_below(stream, 5) == 0;
    const size_t count = rng_below(stream, 3) == 0 ? rng_below(stream, 3) : rng_below(stream, 30);
    const SeriesShape shape = (SeriesShape)rng_below(stream, SERIES_COUNTS + 1);
    const bool labelled =
        shape == SERIES_BARS || shape == SERIES_COUNTS || rng_below(stream, 5) == 0;
    for (size_t i = 0; labelled && i < count; i++) {
        strings_add(&plot->labels, "%s", any_name(stream));
        strings_add(&plot->y_labels, "%s", any_name(stream));
    }
    if (shape == SERIES_BARS) {
        strings_free(&plot->y_labels);
    }
    for (size_t i = shape == SERIES_COUNTS ? count : rng_below(stream, 5); i-- > 0;) {
        add_any_series(plot,
                       shape == SERIES_COUNTS || i == 0 ? shape : (SeriesShape)rng_below(stream, 2),
                       count, stream);
    }
    for (size_t i = rng_below(stream, 4); i-- > 0;) {
        double x = 0;
        fill(&x, 1, stream);
        plot_add_mark(plot, any_name(stream), x);
    }
    return plot;
}

static void no_plot_passes_its_room_or_prints_a_control(void **state)
{
    Rng stream = {1};
    for (int trial = 0; trial < 2500; trial++) {
        Plot *plot = any_plot(&stream);
        const Layout layout = {.width = 1 + rng_below(&stream, trial % 10 ? 70 : 200),
                               .plot_height = 1 + rng_below(&stream, trial % 10 ? 20 : 60),
                               .braille = trial % 2,
                               .untitled = trial % 3};
        char *text = text_of(plot, layout);
        size_t lines = 0;
        for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest; lines++) {
            char *printable = unicode_printable(line);
            assert_string_equal(printable, line);
            assert_in_range(unicode_width(line), 0, layout.width);
            free(printable);
        }
        assert_in_range(lines, 1, layout.plot_height);
        free(text);
        plot_free(plot);
    }
}

static void svg_is_escaped_and_finite(void **state)
{
    Rng stream = {2};
    for (int trial = 0; trial < 500; trial++) {
        Plot *plot = any_plot(&stream);
        char *svg = svg_of(plot);
        assert_null(strstr(svg, "<script"));
        assert_null(strstr(svg, "&#65535;"));
        assert_null(strstr(svg, "nan"));
        assert_null(strstr(svg, "inf"));
        for (const char *at = svg; *at != '\0'; at++) {
            assert_true((*at >= ' ' && *at <= '~') || *at == '\n');
            assert_true(*at != '&' || at[1] == '#');
        }
        free(svg);
        plot_free(plot);
    }
}

static void very_many_points_shade_and_make_a_small_file(void **state)
{
    Error error;
    Plot *plot = plot_new("", "");
    Series *points = plot_add_series(plot, "", SERIES_POINTS, ROLE_DATA, 300000, &error);
    Series *line = plot_add_series(plot, "", SERIES_LINE, ROLE_MODEL, 300000, &error);
    Rng stream = {4};
    for (size_t i = 0; i < points->count; i++) {
        points->y[i] = rng_normal(&stream);
        line->y[i] = 5 + rng_uniform(&stream);
    }
    char *text = text_of(plot, (Layout){.width = 60, .plot_height = 30});
    assert_non_null(strstr(text, "@@@@@@@@"));
    assert_non_null(strstr(text, "::::::::"));
    char *svg = svg_of(plot);
    assert_in_range(strlen(svg), 1000, 400000);
    free(text);
    free(svg);
    plot_free(plot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wild_curve_is_clipped_and_marked),
        cmocka_unit_test(a_model_with_a_long_name_goes_by_its_kind),
        cmocka_unit_test(a_tiny_bar_has_the_decimals_of_the_others),
        cmocka_unit_test(bars_share_a_row_when_rows_are_short),
        cmocka_unit_test(a_test_bar_shows_beside_an_equal_training_bar),
        cmocka_unit_test(held_out_points_do_not_bury_the_training_points),
        cmocka_unit_test(a_class_that_is_its_own_mark_is_named_once),
        cmocka_unit_test(long_labels_keep_their_levels),
        cmocka_unit_test(a_large_matrix_becomes_a_list_of_mistakes),
        cmocka_unit_test(ticks_are_round),
        cmocka_unit_test(a_tick_stands_where_its_label_says),
        cmocka_unit_test(no_plot_passes_its_room_or_prints_a_control),
        cmocka_unit_test(svg_is_escaped_and_finite),
        cmocka_unit_test(very_many_points_shade_and_make_a_small_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
