/* Tables as statistics offices, survey tools and listings publish them. */
#include "support/fixture.h"
#include "support/loading.h"

#include <stdlib.h>
#include <string.h>

#define DECIMALS "0.5,1.5,2.0\n3.5,0.1,1.2\n2.2,0.7,0.3\n1.1,4.5,0.9\n0.4,2.5,3.1\n"

static void has_names(Session *session, const char *contents, const char *names, size_t rows)
{
    load(session, contents, "");
    Text text = {0};
    json_t *columns = session_json(session, "columns");
    for (size_t c = 0; c < json_array_size(columns); c++) {
        text_add(&text, "%s%s", c ? "," : "",
                 json_string_value(json_object_get(json_array_get(columns, c), "name")));
    }
    assert_string_equal(text_chars(&text), names);
    assert_int_equal(session_number(session, "rows"), rows);
    text_free(&text);
}

static void has_type(Session *session, const char *contents, const char *type)
{
    load(session, contents, "");
    assert_string_equal(session_string(session, "columns/0/type"), type);
}

static void a_series_may_be_the_header(void **state)
{
    has_names(*state, "0,1,2\n" DECIMALS, "0,1,2", 5);
    has_names(*state, "1990,2000,2005\n" DECIMALS, "1990,2000,2005", 5);
    has_names(*state, "2024-01,2024-02,2024-03\n" DECIMALS, "2024-01,2024-02,2024-03", 5);
    has_names(*state, "Land,2021,2020,2019\nA,5,6,7\nB,8,2,1\n", "Land,2021,2020,2019", 2);
    has_names(*state, "Jobs,,,\nLand,2019,2020,2021\nA,5,6,7\nB,8,2,1\n", "Land,2019,2020,2021", 2);
    has_names(*state, "k,1/22/20,1/23/20\nA,5,6\nB,8,2\n", "k,1/22/20,1/23/20", 2);
    has_names(*state, "0,1,2,3,4\n1,0,0,1,3\n4,4,2,0,1\n", "0,1,2,3,4", 2);
    has_names(*state, ",0,1,2\n0,a,1,5\n1,b,3,4\n2,a,0,0\n3,c,2,1\n4,b,1,1\n", "c1,0,1,2", 5);
}

static void data_that_happens_to_count_stays_data(void **state)
{
    has_names(*state, "1,2,3\n4,5,6\n7,8,9\n", "c1,c2,c3", 3);
    has_names(*state, "0,1,2\n2,0,1\n1,2,0\n0,2,1\n2,1,0\n1,0,2\n", "c1,c2,c3", 6);
    has_names(*state, "Ann,1990,1994,1998\nBo,1985,1989,1995\n", "c1,c2,c3,c4", 2);
    has_names(*state, "Ann,2000\nBo,3500\nCy,4100\nDi,2500\nEd,5000\nFay,3000\n", "c1,c2", 6);
    has_names(*state, "a,b,c\n\n0,1,2\n" DECIMALS, "a,b,c", 6);
}

static void surveys_have_several_header_rows(void **state)
{
    reads(*state,
          "Q1,Q2\nYour colour,Your "
          "pet\n\"{\"\"ImportId\"\":\"\"QID1\"\"}\",\"{\"\"ImportId\"\":\"\"QID2\"\"}\"\n"
          "red,cat\nblue,dog\n",
          "Q1,Q2/red,cat/blue,dog", "lines 2-3");
    reads(*state, "Q1,Q2\nWhich colour?,How old are you?\nred,30\nblue,41\n",
          "Q1,Q2/red,30/blue,41", "line 2");
    reads(*state, "Q1,Q2\nWhich colour?,Which pet?\nred,cat\nblue,dog\n", "Q1,Q2/red,cat/blue,dog",
          "line 2");
    reads(*state,
          "who,Age?,Pets?,,Town?\n,Response,Cat,Dog,Open-Ended "
          "Response\n11,30,Cat,,Ely\n15,41,Cat,Dog,Rye\n",
          "who,Age?,Cat,Dog,Town?/11,30,Cat,?,Ely/15,41,Cat,Dog,Rye", "lines 1-2");
    reads(*state, "Land,Size,\n,min,max\nA,1,2\nB,3,4\n", "Land,min,max/A,1,2/B,3,4", "lines 1-2");
    reads(*state, "t,rh\ndegC,%\nAvg,Smp\n1,2\n3,4\n5,6\n7,8\n", "t,rh/1,2/3,4/5,6/7,8",
          "lines 2-3");
    reads(*state, "q,a\nWho is it?,Is it you?\nWhy not?,Is it so?\n",
          "q,a/Who is it?,Is it you?/Why not?,Is it so?", NULL);
}

static void footnotes_are_skipped_with_a_note(void **state)
{
    static const char *const tails[][2] = {
        {"\nSource: the office\nNote: provisional\n", "lines 5-6"},
        {"Source: the office,,\r\n,,\r\n", "line 4"},
        {"Source: the office, Eurostat, 2020", "line 4"},
        {"* provisional\n", "line 4"},
        {"(2 rows)\n", "line 4"},
        {",,\nMade by Ann,,\n\"Ask\" Bo\n", "lines 5-6"},
        {"All figures are rounded, so totals may differ.\n", "line 4"},
        {"资料来源：统计局\n", "line 4"},
        {"Total,4,6\n\nFootnotes\n1,Provisional\n", "lines 6-7"},
    };
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        char *contents = text_format("k,x,y\nA,1,2\nB,3,4\n%s", tails[i][0]);
        reads(*state, contents, "k,x,y/A,1,2/B,3,4", tails[i][1]);
        free(contents);
    }
    /* Wherever the last piece of the file begins. */
    for (size_t rows = 15780; rows < 15810; rows++) {
        char *contents = counting_then("x,y", rows, ',', "\nSource: one\nSource: two\n");
        load(*state, contents, "");
        assert_int_equal(session_number(*state, "rows"), rows);
        free(contents);
    }
}

static void last_rows_are_not_mistaken_for_footnotes(void **state)
{
    refuses(*state, "k,x,y\nA,1,2\nB,3,4\nCyr", "", "line 4 has 1 field");
    refuses(*state, "k,x,y\nA,1,2\nSource: x\nB,3,4\n", "", "line 3 has 1 field");
    reads(*state, "k,x,y\nA,1,2\nIsles of the South,,\n", "k,x,y/A,1,2/Isles of the South,?,?",
          NULL);
    reads(*state, "k,x,y\nA,1,2\n\nB,3,4\n", "k,x,y/A,1,2/B,3,4", NULL);
    reads(*state, "k,y\nwe like it a lot,1\nNote: we do not,0\n",
          "k,y/we like it a lot,1/Note: we do not,0", NULL);
}

static void footer_drops_the_last_lines(void **state)
{
    load(*state, "x,y\r\n1,2\r\n3,4\r\nmean,3\r\n\r\n\"open\r\n\r\n", "footer=3");
    check_table(*state, "x,y/1,2/3,4");
    assert_true(session_noted(*state, "lines 4-6, by footer="));
    char *contents = counting_then("x,y", 90000, ',', "");
    load(*state, contents, "footer=50000");
    assert_near(session_number(*state, "columns/x/mean"), 20000.5, 0);
    free(contents);
    refuses(*state, "x,y\n1,2\n", "footer=9", "no rows");
    refuses(*state, "x,y\n1,a\n2,\xe9\n3,b\nend\n", "footer=1 encoding=ascii", "line 3");
}

static void short_rows_are_filled_on_request(void **state)
{
    const char *contents = "a,b,c\n1,2\n3\n4,5,6\n7,8\n9,1\n";
    refuses(*state, contents, "", "ragged=fill");
    load(*state, contents, "ragged=fill");
    check_table(*state, "a,b,c/1,2,?/3,?,?/4,5,6/7,8,?/9,1,?");
    load(*state, "1,2\n3,4,5\n6\n", "ragged=fill");
    check_table(*state, "c1,c2,c3/1,2,?/3,4,5/6,?,?");
    refuses(*state, "a,b\n1\n2,3,4\n", "ragged=fill", "line 3 has 3 fields");
}

static void backslashes_escape_on_request(void **state)
{
    const char *contents =
        "k,y\n\"3\\\" x, \\\"y\\\"\",1\n\"c:\\\\\",2\n5\" z\\d,\\N\n\"\\\"\",3\n";
    refuses(*state, contents, "", "escape=backslash");
    load(*state, contents, "escape=backslash");
    check_table(*state, "k,y/3\" x, \"y\",1/c:\\,2/5\" z\\d,?/\",3");
}

static void doubled_tabs_are_one(void **state)
{
    reads(*state, "k\t\tx\ty\nAnn Lee\t1\t2\nBo\t\t\t3\t4\n", "k,x,y/Ann Lee,1,2/Bo,3,4", "tabs");
    reads(*state, "k\tx\ty\nA\t\t2\nB\t3\t4\nC\t5\t6\n", "k,x,y/A,?,2/B,3,4/C,5,6", NULL);
    char *contents = counting_then("x\ty", 30000, '\t', "30001\t\t\t70\n");
    load(*state, contents, "");
    assert_near(session_number(*state, "columns/x/mean"), 15001, 0);
    assert_int_equal(session_number(*state, "columns/y/missing"), 0);
    assert_true(session_noted(*state, "line 30002"));
    free(contents);
}

static void offices_mark_cells_and_flag_numbers(void **state)
{
    reads(*state, "x,y\n1,1\n2,1\n..,1\n**,1\n:,1\n: c,1\n[x],1\n",
          "x,y/1,1/2,1/?,1/?,1/?,1/?,1/?,1", NULL);
    reads(*state, "x\ty\n1.5 p\t1\n2 \t1\n: \t1\n3 be\t1\n4*\t1\n", "x,y/1.5,1/2,1/?,1/3,1/4,1",
          "flags");
    reads(*state, "k,y\n*,1\n**,2\n,3\n*,4\n", "k,y/*,1/**,2/?,3/*,4", NULL);
    reads(*state, "k,y\n1 b,1\n1 c,2\n2 b,3\n1 b,4\n", "k,y/1 b,1/1 c,2/2 b,3/1 b,4", NULL);
}

static void one_unit_is_left_out(void **state)
{
    reads(*state, "x,y\n74 bhp,1\n103.5 bhp,2\nnull bhp,3\n bhp,4\n0,5\n\"1,200 bhp\",6\n",
          "x,y/74,1/103.5,2/?,3/?,4/0,5/1200,6", "'bhp'");
    reads(*state, "x,y\n268.7平米,1\n90平米,2\n45.5平米,3\n", "x,y/268.7,1/90,2/45.5,3", "'平米'");
    reads(*state, "x;y\n1,5 m²;1\n2 m²;2\n-3 m²;3\n", "x,y/1.5,1/2,2/-3,3", "'m²'");
    reads(*state, "x,y\n1 year,1\n2 years,2\n5 years,3\n", "x,y/1,1/2,2/5,3", "'year'");
    session_run(*state, "type x category");
    check_table(*state, "x,y/1 year,1/2 years,2/5 years,3");
    session_run(*state, "type x number");
    check_table(*state, "x,y/1,1/2,2/5,3");

    static const char *const labels[] = {
        "5 kg\n6 kg\n7 kg\n500 g", "4th\n5th\n6th",     "1A\n2B\n3A",          "01A\n02A\n03A",
        "1.jpg\n2.jpg\n3.jpg",     "1.2k\n3k\n4k\n950", "36 months\n60 months"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        char *contents = text_format("k\n%s\n%s\n", labels[i], labels[i]);
        load(*state, contents, "sep=comma");
        assert_string_equal(session_string(*state, "columns/k/type"), "category");
        free(contents);
    }
}

static void a_multiple_choice_is_not_a_decimal(void **state)
{
    reads(*state, "k,y\n\"3,4\",0.5\n2,1.5\n\"1,3\",2\n2,1\n", "k,y/3,4,0.5/2,1.5/1,3,2/2,1",
          "multiple choice");
    has_type(*state, "k,y\n\"1,2,4\",5\n2,1\n\"1,3\",2\n2,1\n", "category");
    has_type(*state, "k,y\n\"3,4\",0.5\n\"7,25\",1.5\n\"4,1\",2\n", "number");
    reads(*state, "k;y\n3,4;5\n2;1\n1,3;2\n", "k,y/3.4,5/2,1/1.3,2", NULL);
    reads(*state, "k,y\n\"3,4\",5\n2,1\n", "k,y/3.4,5/2,1", "type k category");
}

static void row_numbers_are_not_features(void **state)
{
    static const struct {
        const char *header;
        int first, step, columns;
        bool selected;
    } cases[] = {{"", 1, 1, 3, false},
                 {"glass,a,y\n", 0, 1, 3, false},
                 {"t,y\n", 1, 1, 2, true},
                 {"year,a,y\n", 1990, 1, 3, true},
                 {"dose,a,y\n", 0, 5, 3, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {0};
        text_add(&text, "%s", cases[i].header);
        for (int row = 0; row < 20; row++) {
            text_add(&text, "%d,%d%s\n", cases[i].first + row * cases[i].step, 5 + row % 7,
                     cases[i].columns == 2 ? ""
                     : row % 2             ? ",9"
                                           : ",4");
        }
        load(*state, text_chars(&text), "");
        assert_int_equal(json_is_true(session_json(*state, "columns/0/selected")),
                         cases[i].selected);
        text_free(&text);
    }
}

static void a_tick_box_is_a_feature(void **state)
{
    has_type(*state, "ticked,y\n1,9\n,2\n1,11\n,2\n", "category");
    session_run(*state, "predict '%s'", session_file(*state, "new.csv", "ticked,k\n,a\n1.0,b\n"));
    assert_near(session_number(*state, "preview/0/prediction"), 2, 1e-9);
    assert_near(session_number(*state, "preview/1/prediction"), 10, 1e-9);
    has_type(*state, "same,y\n1,10\n1,2\n1,10\n", "number");
}

static void made_up_numbers_are_pointed_out(void **state)
{
    reads(*state, "x,y\n315.2,1\n-99.99,2\n316,3\n", "x,y/315.2,1/-99.99,2/316,3", "na=-99.99");
    reads(*state, "x,y\n9999,1\n9999,2\n16,3\n9999,4\n", "x,y/9999,1/9999,2/16,3/9999,4",
          "na=9999");
    reads(*state, "x,y\n-80,1\n-99.99,2\n999,3\n", "x,y/-80,1/-99.99,2/999,3", NULL);
}

static void zone_names_count(void **state)
{
    reads(*state, "t,y\n2024-03-09 12:00 EST,1\n2024-03-10 12:00 EDT,2\n",
          "t,y/2024-03-09 17:00:00,1/2024-03-10 16:00:00,2", NULL);
    reads(*state, "t,y\n2024-03-09 12:00 CST,1\n", "t,y/2024-03-09 18:00:00,1", "US Central");
}

static void a_saved_script_keeps_the_options(void **state)
{
    load(*state, "k,x,y\n\"a\\\"\",1,2\nb,3\nb,4,5\nmean,3,4\n",
         "ragged=fill escape=backslash footer=1");
    const char *script = session_file(*state, "s.fsc", NULL);
    session_run(*state, "save script '%s'; load sample:diabetes; source '%s'", script, script);
    check_table(*state, "k,x,y/a\",1,2/b,3,?/b,4,5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_may_be_the_header),
        cmocka_unit_test(data_that_happens_to_count_stays_data),
        cmocka_unit_test(surveys_have_several_header_rows),
        cmocka_unit_test(footnotes_are_skipped_with_a_note),
        cmocka_unit_test(last_rows_are_not_mistaken_for_footnotes),
        cmocka_unit_test(footer_drops_the_last_lines),
        cmocka_unit_test(short_rows_are_filled_on_request),
        cmocka_unit_test(backslashes_escape_on_request),
        cmocka_unit_test(doubled_tabs_are_one),
        cmocka_unit_test(offices_mark_cells_and_flag_numbers),
        cmocka_unit_test(one_unit_is_left_out),
        cmocka_unit_test(a_multiple_choice_is_not_a_decimal),
        cmocka_unit_test(row_numbers_are_not_features),
        cmocka_unit_test(a_tick_box_is_a_feature),
        cmocka_unit_test(made_up_numbers_are_pointed_out),
        cmocka_unit_test(zone_names_count),
        cmocka_unit_test(a_saved_script_keeps_the_options),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
