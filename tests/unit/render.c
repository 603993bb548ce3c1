/* Reports as text and JSON. */
#include "support/session.h"

#include "render/render.h"

#include <math.h>
#include <stdlib.h>

/* Takes over the report. */
static void assert_text(Report *report, size_t width, const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    Page page = {0};
    render_report(&page, report, &(Layout){.width = width});
    render_notes(&page, report, &(Layout){.width = width});
    page_write(&page, false, stream);
    fclose(stream);
    assert_string_equal(text, expected);
    page_free(&page);
    report_release(report);
    free(text);
}

static void assert_json(Report *report, const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    Error error;
    assert_true(render_json(report, stream, NULL, &error));
    fclose(stream);
    assert_string_equal(text, expected);
    report_release(report);
    free(text);
}

static Report *scores(void)
{
    static const GridColumn columns[] = {
        {"name", "", SHOW_PLAIN, 0},       {"train", "train", SHOW_PLAIN, 1},
        {"test", "test", SHOW_PLAIN, 0},   {"ci", "95% interval", SHOW_INTERVAL, 2},
        {"novel", "novel", SHOW_PLAIN, 0}, {"hidden", NULL, SHOW_PLAIN, 0},
    };
    Report *report = report_new("kfold", "kfold");
    Grid *grid = report_grid(report, "metrics", GRID_KEYED, columns, COUNT_OF(columns));
    grid_add_row(grid, (Value[]){value_text("r2"), value_number(0.75), value_number(0.74149),
                                 value_numbers((double[]){0.68, 0.8}, 2), value_number(NAN),
                                 value_bool(true)});
    grid_add_row(grid, (Value[]){value_text("mse"), value_number(2950.4), value_number(99.9999),
                                 value_numbers((double[]){95, 105.25}, 2), value_null(),
                                 value_integer(3)});
    return report;
}

static void numbers_line_up_on_their_points_unless_far_apart(void **state)
{
    assert_text(scores(), 80,
                "     train   test    95% interval\n"
                "r2   0.750  0.741  0.680 .. 0.800\n"
                "mse   2950  100.0   95.0 .. 105.2\n");
    Report *report = scores();
    report->blocks[0].grid->columns[1].title = NULL;
    assert_text(report, 80,
                "        test    95% interval\n"
                "r2     0.741  0.680 .. 0.800\n"
                "mse  100.0     95.0 .. 105.2\n");
}

static void a_narrow_grid_drops_columns_in_order(void **state)
{
    assert_text(scores(), 32, "     train   test\nr2   0.750  0.741\nmse   2950  100.0\n");
    assert_text(scores(), 10, "      test\nr2   0.741\nmse  100.0\n");
}

static void a_key_with_nothing_to_show_is_left_out(void **state)
{
    Report *report = scores();
    grid_add_row(report->blocks[0].grid,
                 (Value[]){value_text("ks"), value_number(0.5), value_null(), value_null(),
                           value_null(), value_null()});
    assert_text(report, 10, "      test\nr2   0.741\nmse  100.0\n");
}

static void extreme_numbers_stay_short(void **state)
{
    static const double numbers[] = {1e300, -2.5e-9, 0.000123456, 1700000000.5, -0.0};
    Report *report = report_new("", "");
    Grid *grid = report_grid(report, NULL, GRID_ARRAYS, &(GridColumn){.title = ""}, 1);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        grid_add_row(grid, (Value[]){value_number(numbers[i])});
    }
    assert_text(report, 10, " 1.00e+300\n -2.50e-09\n  0.000123\n1700000000\n         0\n");
}

static void wide_text_lines_up_and_prose_wraps(void **state)
{
    static const GridColumn columns[] = {{.title = "name"}, {.title = "n"}, {.title = "about"}};
    Report *report = report_new("", "");
    Grid *grid = report_grid(report, NULL, GRID_RECORDS, columns, COUNT_OF(columns));
    grid_add_row(grid, (Value[]){value_text("北京"), value_integer(1234), value_text("short")});
    grid_add_row(grid, (Value[]){value_text("a_very_long_column_name"), value_integer(5),
                                 value_text("goes on for a good few words")});
    grid_add_row(grid, (Value[]){value_text("unseen"), value_integer(0), value_null()});
    grid->text_rows = 2;
    assert_text(report, 33,
                "name              n  about\n"
                "北京          1,234  short\n"
                "a_very_long~      5  goes on for\n"
                "                     a good few\n"
                "                     words\n"
                "... and 1 more\n");
}

static void sentences_wrap_and_notes_hang(void **state)
{
    Report *report = report_new("", "");
    report_line(report, "one two three four five six");
    report_verbatim(report, "this one is never wrapped");
    report_note(report, "seven eight nine ten");
    report_note(report, "seven eight nine ten");
    assert_text(report, 18,
                "one two three four\nfive six\nthis one is never wrapped\n"
                "note: seven eight\n      nine ten\n");
}

static void a_row_carries_its_action(void **state)
{
    Report *report = scores();
    strings_add(&report->blocks[0].grid->actions, "%s", "");
    strings_add(&report->blocks[0].grid->actions, "use 2");
    Page page = {0};
    render_report(&page, report, &(Layout){.width = 80});
    assert_null(page.lines[1].action);
    assert_string_equal(page.lines[2].action, "use 2");
    page_free(&page);
    report_release(report);
}

static void json_is_unrounded_with_null_for_undefined(void **state)
{
    Report *report = scores();
    report_field(report, "list", value_numbers((double[]){1.0 / 3, INFINITY}, 2));
    /* How many digits it takes to spell a number exactly is up to the version of jansson. */
    json_t *record = json_loads(
        "{\"command\": \"kfold\", \"ok\": true, \"metrics\": {\"r2\": {\"train\": 0.75, "
        "\"test\": 0.74149, \"ci\": [0.68, 0.8], \"novel\": null, \"hidden\": true}, \"mse\": "
        "{\"train\": 2950.4, \"test\": 99.9999, \"ci\": [95.0, 105.25], \"novel\": null, "
        "\"hidden\": 3}}, \"list\": [0.3333333333333333, null], \"notes\": [], \"seconds\": 0.0}",
        0, nullptr);
    char *line = json_dumps(record, 0);
    char *expected = text_format("%s\n", line);
    assert_json(report, expected);
    free(expected);
    free(line);
    json_decref(record);
}

static void json_keeps_bad_bytes_and_escapes_controls(void **state)
{
    static const GridColumn columns[] = {{.key = "key"}, {.key = "value"}};
    Report *report = report_new("x", "x");
    grid_add_row(
        report_grid(report, "pairs", GRID_PAIRS, columns, 2),
        (Value[]){value_text("k\xff"), value_text("\x1b\x7f\xc2\x9b\xe2\x80\xae\xe2\x80\xac\xff")});
    error_set(&report->error, "no");
    assert_json(report,
                "{\"command\": \"x\", \"ok\": false, \"error\": \"no\", \"pairs\": "
                "{\"k\\uFFFD\": \"\\u001B\\u007F\\u009B\\u202E\\u202C\\uFFFD\"}, \"notes\": [], "
                "\"seconds\": 0.0}\n");
}

static void a_stopped_plot_is_still_a_whole_record(void **state)
{
    Report *report = report_new("plot", "plot");
    Error error;
    assert_non_null(plot_add_series(report_plot(report, "fit", "Fit"), "data", SERIES_POINTS,
                                    ROLE_DATA, 10000, &error));
    Job job = {0};
    job_cancel(&job);
    FILE *stream = tmpfile();
    assert_false(render_json(report, stream, &job, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    assert_in_range(ftell(stream), 1, 1000);
    assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
    json_t *record = json_loadf(stream, 0, NULL);
    assert_true(json_is_false(json_object_get(record, "ok")));
    assert_true(json_is_string(json_object_get(record, "error")));
    json_decref(record);
    fclose(stream);
    report_release(report);
}

static void a_ranked_grid_shows_its_weightiest_rows(void **state)
{
    static const GridColumn columns[] = {{.title = "term"}, {.title = "size"}};
    static const double sizes[] = {2, -7, NAN, 3, 5};
    Report *report = report_new("x", "x");
    Grid *grid = report_grid(report, NULL, GRID_RECORDS, columns, COUNT_OF(columns));
    grid->text_rows = 3;
    grid->text_rank = 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char name[] = {(char)('a' + i), '\0'};
        grid_add_row(grid, (Value[]){value_text(name), value_number(sizes[i])});
    }
    assert_text(report, 80, "term  size\nc\nb       -7\ne        5\n... and 2 more\n");
}

static void zero_stays_short_beside_tiny_numbers(void **state)
{
    static const GridColumn column = {.title = "sd"};
    Report *report = report_new("x", "x");
    Grid *grid = report_grid(report, NULL, GRID_RECORDS, &column, 1);
    grid_add_row(grid, (Value[]){value_number(0)});
    grid_add_row(grid, (Value[]){value_number(1.5e-12)});
    assert_text(report, 80, "      sd\n0.000\n1.50e-12\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_line_up_on_their_points_unless_far_apart),
        cmocka_unit_test(a_narrow_grid_drops_columns_in_order),
        cmocka_unit_test(a_key_with_nothing_to_show_is_left_out),
        cmocka_unit_test(extreme_numbers_stay_short),
        cmocka_unit_test(zero_stays_short_beside_tiny_numbers),
        cmocka_unit_test(a_stopped_plot_is_still_a_whole_record),
        cmocka_unit_test(a_ranked_grid_shows_its_weightiest_rows),
        cmocka_unit_test(wide_text_lines_up_and_prose_wraps),
        cmocka_unit_test(sentences_wrap_and_notes_hang),
        cmocka_unit_test(a_row_carries_its_action),
        cmocka_unit_test(json_is_unrounded_with_null_for_undefined),
        cmocka_unit_test(json_keeps_bad_bytes_and_escapes_controls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
