/* Files as people save them: each gives the clean file's table, or a message with the cause. */
#include "support/fixture.h"
#include "support/loading.h"

#include <stdlib.h>
#include <string.h>

static void load_counting(Session *session, size_t count, char separator, const char *tail)
{
    char *contents = counting_then(separator == ',' ? "x,y" : "x;y", count, separator, tail);
    load(session, contents, "");
    free(contents);
}

static void dialects_give_the_same_table(void **state)
{
    static const char *const files[] = {
        "x,y\n1.5,a b\n2,c\n",
        "x;y\r\n1,5;a b\r\n2;c",
        "x\ty\r1.5\ta b\r2\tc\r",
        "x|y\n1.5|a b\r\n2|c\r",
        "  x   y\n1.5 \t\"a b\"\n  2   c  \n",
        "sep=:\nx:y\n1.5:a b\n2:c\n",
        "\ufeff\"x\",\"y\"\n\"1.5\", \"a b\" \n\" 2\",\"c\"\n",
        "\n\nx,y\n\n1.5,a b\n,\n  \n2,c\n,,,\n\n",
        "x,y\n1.5,a b,\n2,c,\n",
        "x,,y,,\n1.5,,a\u00a0b,,\n2,,c,,\n",
        "# x,y\n1.5,a b\n2,c\n",
        "x,y\r\n1.5,a b\r\n2,c\r\n\x1a",
        "x,y\r\n1.5,a b\r\n2,c\x1a",
        "x,y\r\n1.5,a b\r\n2,\"c\"\x1a\x1a\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        reads(*state, files[i], "x,y/1.5,a b/2,c", NULL);
    }
    reads(*state, "x,y\n1,\"a \"\"b\"\"\r\nc\"\n2,5\" pipe\n", "x,y/1,a \"b\"\r\nc/2,5\" pipe",
          NULL);
    reads(*state, "x,y\n1,a;b\n2,c;d\n", "x,y/1,a;b/2,c;d", NULL);
}

static void sep_overrules_the_guess(void **state)
{
    static const char *const separators[][2] = {
        {"comma", ","},  {"semicolon", ";"}, {"tab", "\t"},  {"bar", "|"}, {"blanks", " \t "},
        {"'\\t'", "\t"}, {"pipe", "|"},      {"space", " "}, {"':'", ":"}, {"'~'", "~"}};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        const char *mark = separators[i][1];
        char *contents = text_format("x%sy\n1%sa\n2%sb\n", mark, mark, mark);
        char *option = text_format("sep=%s", separators[i][0]);
        load(*state, contents, option);
        check_table(*state, "x,y/1,a/2,b");
        free(option);
        free(contents);
    }
    const char *either = "a;b,c\np;q,1\nr;s,2\n";
    load(*state, either, "sep=comma");
    check_table(*state, "a;b,c/p;q,1/r;s,2");
    assert_string_equal(session_string(*state, "separator"), "comma");
    load(*state, either, "sep=semicolon");
    assert_string_equal(session_string(*state, "columns/1/name"), "b,c");
    load(*state, either, "sep=none");
    assert_int_equal(json_array_size(session_json(*state, "columns")), 1);
    refuses(*state, either, "sep=ab", "cannot separate");
    refuses(*state, either, "sep=7", "cannot separate");

    load(*state, "x,y\n1,2\n2,4\n3,6\n", "");
    session_run(*state, "predict '%s' sep=':'", session_file(*state, "new.txt", "k:x\na,b:5\n"));
    assert_near(session_number(*state, "preview/0/prediction"), 10, 1e-9);
}

static void one_column_keeps_its_cells(void **state)
{
    reads(*state, "x\n1\n\n3\n\n\n", "x/1/?/3", NULL);
    reads(*state, "x\n1,5\n2,5\n", "x/1.5/2.5", NULL);
    reads(*state, "name\nAnn Lee\nBo Ek\n", "name/Ann Lee/Bo Ek", NULL);
    reads(*state, "full name\nAnn Lee\nBo Ek\n", "full name/Ann Lee/Bo Ek", NULL);
    reads(*state, "day\n31 Jan 2024\n1 Feb 2024\n", "day/2024-01-31/2024-02-01", NULL);
}

static void lines_around_the_table_are_skipped_with_a_note(void **state)
{
    static const char *const files[][2] = {
        {"Survey, spring\nExported today\n\nx,y\n1,2\n3,4\n", "lines 1-2"},
        {"Survey,\nx,y\n1,2\n3,4\n", "line 1"},
        {"\"Big\" survey\nx,y\n1,2\n3,4\n", "line 1"},
        {"# one, \"two\n# three\nx,y\n1,2\n3,4\n", "lines 1-2"},
        {"#made, today\nx,y\n1,2\n3,4\n", "line 1"},
        {"Size,Size\nx,y\n1,2\n3,4\n", "line 1"},
        {"x,y\nm,kg\n1,2\n3,4\n", "line 2"},
        {"x,y\n,-\n1,2\n3,4\n", "line 2"},
        {"x,y\n1,2\n3,4\n\nTotal,6\n\n", "line 5"},
        {"x,y\n1,2\n3,4\nTotal (2 rows),6\n", "line 4"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        reads(*state, files[i][0], "x,y/1,2/3,4", files[i][1]);
    }
    reads(*state, "k,y\nTotal,1\nPart,2\nTotal,3\n", "k,y/Total,1/Part,2/Total,3", NULL);
    reads(*state, "n,k,y\n0,a,1\n1,b,2\n2,TOTAL :,3\n", "n,k,y/0,a,1/1,b,2", "line 4");
    reads(*state, "n,k\n0,Total\n1,b\n2,Total\n", "n,k/0,Total/1,b/2,Total", NULL);
    reads(*state, "k,y\nAlien,1\nTotal Recall,3\n", "k,y/Alien,1/Total Recall,3", NULL);
    reads(*state, "x,y\nNA,?\n1,2\n3,4\n", "x,y/?,?/1,2/3,4", NULL);
    load(*state, "a,b\nc,d\nx,y\n1,2\n", "skip=2");
    check_table(*state, "x,y/1,2");
    load_counting(*state, 40000, ',', "Total,1\n");
    assert_int_equal(session_number(*state, "rows"), 40000);
}

static void joined_files_read_as_one(void **state)
{
    reads(*state, "x,y\n1,a\n2,b\nx,y\n3,a\n", "x,y/1,a/2,b/3,a", "line 4, which repeats");
    reads(*state, "x\ty\r\n1\t2\r\nx\ty\r\n3\t4\r\nx\ty", "x,y/1,2/3,4", "line 3 and 1 more");
    reads(*state, "\ufeff\"x\",\"y\"\n1,2\n\ufeff\"x\",\"y\"\n3,4\n", "x,y/1,2/3,4", "line 3");
    reads(*state, "x,y\n1,\"a\nx,y\nb\"\n2,c\n", "x,y/1,a\nx,y\nb/2,c", NULL);
    load(*state, "0,1\n2,3\n0,1\n", "header=yes");
    check_table(*state, "0,1/2,3/0,1");
    load_counting(*state, 40000, ',', "x,y\n5,5\n");
    assert_int_equal(session_number(*state, "rows"), 40001);
    assert_true(session_noted(*state, "line 40002"));
}

static void a_missing_header_is_noticed(void **state)
{
    reads(*state, "1,a\n2,b\n", "c1,c2/1,a/2,b", "header=");
    reads(*state, "?,2\n1,3\n", "c1,c2/?,2/1,3", "header=");
    reads(*state, "|title\n2024-01-31, a\n2024-02-01, b\n", "c1,c2/2024-01-31,a/2024-02-01,b",
          "header=");
    reads(*state, "p,u\nq,v\np,u\n", "c1,c2/p,u/q,v/p,u", "header=");
    reads(*state, "a,b\nq,v\np,u\n", "a,b/q,v/p,u", NULL);
    load(*state, "1,2\n3,4\n", "header=yes");
    check_table(*state, "1,2/3,4");
    load(*state, "a,b\nc,d\n", "header=no");
    check_table(*state, "c1,c2/a,b/c,d");
}

static void names_are_made_distinct(void **state)
{
    reads(*state, "t,t,t.1,t\n1,2,3,4\n", "t,t.2,t.1,t.3/1,2,3,4", "repeats");
    reads(*state, ",c1,\"a\nb\"\n1,2,3\n", "c1.1,c1,a b/1,2,3", NULL);
    reads(*state, "\"x\" \"y\"\n\"1\" 3 4\n\"2\" 5 6\n", "c1,x,y/1,3,4/2,5,6", "row names");
}

static void rows_are_never_dropped_or_merged(void **state)
{
    refuses(*state, "x,y\n1,2\n2,4,9\n3,6\n", "", "line 3 has 3 fields");
    refuses(*state, "x,y\r\n1,\"a\r\nb\"\r\n\r\n3\r\n4,c\r\n", "", "line 5 has 1 field");
    refuses(*state, "x,y\n1,2\n2,4,9\n3,6,1\n4,4,4\n", "", "line 3");
    refuses(*state, "x,y,z\n1,2\n3,4\n5,6\n", "", "line 2");
    refuses(*state, "7\n1,2,3\n3,4,5\n", "", "line 2");
    refuses(*state, "k,y\n\"a\",1\n\"b,2\nc,3\n", "", "line 3 opens a quote");
    refuses(*state, "k,y\n\"a,1\nb,2\n\"c\",3\n", "", "line 2 opens a quote");
    refuses(*state, "k,y\n3\" pipe,1\n\"Big\" valve,2\n5\" pipe,3\n", "", "line 3 has text after");
    refuses(*state, "", "", "no rows");
    refuses(*state, "x,y\n", "", "no rows");

    char *late = counting_then("x,y", 40000, ',', "1,2,3\n4,5\n");
    refuses(*state, late, "", "line 40002 has 3 fields");
    free(late);
}

static void encodings_are_named_and_never_guessed(void **state)
{
    refuses(*state, "x,y\n1,a\n2,caf\xe9\n", "", "line 3 is not valid UTF-8");
    refuses(*state, "x,y\n1,a\n2,caf\xe9\n", "encoding=ascii", "line 3");
    refuses(*state, "x,y\n1,a\n", "encoding=klingon", "no encoding 'klingon'");
    load(*state, "x,y\n1,a\n2,caf\xe9\n", "encoding=latin1");
    check_table(*state, "x,y/1,a/2,café");
}

static void the_decimal_mark_comes_from_the_whole_column(void **state)
{
    reads(*state, "x;y\n1.234;1\n5,5;2\n", "x,y/1234,1/5.5,2", NULL);
    reads(*state, "x,y\n\"1,234\",$1\n\"2,000.5\",$2\n", "x,y/1234,1/2000.5,2", NULL);
    reads(*state, "x,y\n12%,1\n7.5%,2\n", "x,y/0.12,1/0.075,2", "percentages");
    reads(*state, "x,y\n$1,1\n€2,2\n", "x,y/1,1/2,2", "mixes currencies");
    reads(*state, "x,y\n\"1,234\",1\n7,2\n", "x,y/1234,1/7,2", "decimal=");
    reads(*state, "x;y\n1,234;1\n7;2\n", "x,y/1.234,1/7,2", "decimal=");
    load(*state, "x;y\n1,234;1\n7;2\n", "decimal=point");
    check_table(*state, "x,y/1234,1/7,2");

    load_counting(*state, 999, ';', "0.75;1\n");
    assert_near(session_number(*state, "columns/x/mean"), 499.50075, 1e-9);
    load_counting(*state, 999, ',', "\"1,000\",1\n");
    assert_true(session_noted(*state, "decimal="));
}

static void missing_cells_depend_on_their_company(void **state)
{
    reads(*state, "x,y\n1,1\nNA,1\nNone,1\n.,1\n-,1\n#DIV/0!,1\n-inf,1\nnull,1\n,1\n",
          "x,y/1,1/?,1/?,1/?,1/?,1/?,1/?,1/?,1/?,1", NULL);
    reads(*state, "k,y\nHot,1\nNone,1\nNA,1\n?,1\nN/A,1\n", "k,y/Hot,1/None,1/?,1/?,1/?,1", NULL);
    reads(*state, "x,y\n $2.50 ,1\n $-   ,1\n $(1.00),1\n", "x,y/2.5,1/0,1/-1,1", NULL);
    reads(*state, "k,y\nZA,1\nNA,NA\nBW,1\n", "k,y/ZA,1/NA,?/BW,1", NULL);
    load(*state, "x;k\n-200,0;a\n1,5;-200\nlost;lost\n", "na=-200,lost");
    check_table(*state, "x,k/?,a/1.5,?/?,?");
}

static void a_few_words_do_not_retype_numbers(void **state)
{
    load_counting(*state, 30000, ',', "n.d.,1\nlost,1\n");
    assert_string_equal(session_string(*state, "columns/x/type"), "number");
    assert_int_equal(session_number(*state, "columns/x/missing"), 2);
    assert_true(session_noted(*state, "'n.d.' on line 30002"));

    load_counting(*state, 30000, ',', "1,7+\n");
    assert_int_equal(session_number(*state, "columns/y/levels"), 8);
    assert_true(session_noted(*state, "'7+' on line 30002"));

    load_counting(*state, 20, ',', "lost,1\n");
    assert_string_equal(session_string(*state, "columns/x/type"), "text");
    load_counting(*state, 21, ',', "lost,1\n");
    assert_string_equal(session_string(*state, "columns/x/type"), "number");
    reads(*state, "k,y\n007,1\n7,2\n3E999,3\n0x1A,4\n", "k,y/007,1/7,2/3E999,3/0x1A,4", NULL);
}

static void levels_merge_only_where_they_are_the_same(void **state)
{
    load(*state, "k,y\ncafé,1\n\" cafe\u0301 \",2\nb,3\nb,4\n", "");
    assert_int_equal(session_number(*state, "columns/k/levels"), 2);
    reads(*state, "k,y\nOak,1\noak.,2\noak.,3\nｏａｋ,4\n", "k,y/Oak,1/oak.,2/oak.,3/ｏａｋ,4",
          "fold=yes");
    session_run(*state, "type k category fold=yes");
    check_table(*state, "k,y/oak.,1/oak.,2/oak.,3/oak.,4");
    session_run(*state, "type k category");
    assert_int_equal(session_number(*state, "levels"), 3);
}

static void dates_need_a_settled_order(void **state)
{
    reads(*state, "d,y\n01/02/2024,1\n13/02/2024,2\n", "d,y/2024-02-01,1/2024-02-13,2", NULL);
    reads(*state, "d,y\n01/02/2024,1\n2/13/2024,2\n", "d,y/2024-01-02,1/2024-02-13,2", NULL);
    reads(*state, "d,y\n13/02/2024,1\n02/13/2024,2\n", "d,y/13/02/2024,1/02/13/2024,2", "format=");
    reads(*state, "d,y\n01/02/2024,1\n03/04/2024,2\n", "d,y/01/02/2024,1/03/04/2024,2", "format=");
    session_refuses(*state, "type d date", "format=dmy");
    session_run(*state, "type d date format=mdy");
    check_table(*state, "d,y/2024-01-02,1/2024-03-04,2");
    session_run(*state, "type d date format=%%d/%%m/%%Y");
    check_table(*state, "d,y/2024-02-01,1/2024-04-03,2");
}

static void misleading_columns_start_unselected(void **state)
{
    load(*state,
         ",userId,paid,same,none,day,code,k,y\n"
         "1,9,4,5,,2024-01-01,a1,p,1\n2,7,8,5,,2024-01-02,a2,q,3\n3,8,6,5,,2024-01-03,a3,p,2\n",
         "");
    static const bool selected[] = {false, false, true, false, false, false, false, true};
    for (size_t c = 0; c < COUNT_OF(selected); c++) {
        json_t *column = json_array_get(session_json(*state, "columns"), c);
        assert_int_equal(json_is_true(json_object_get(column, "selected")), selected[c]);
    }
}

static void type_starts_from_the_spelling(void **state)
{
    load(*state, "k,y\n007,1\n7,2\n1.10,3\n1.1,4\nNone,5\n", "");
    check_table(*state, "k,y/7,1/7,2/1.1,3/1.1,4/?,5");
    session_run(*state, "type k category");
    check_table(*state, "k,y/007,1/7,2/1.10,3/1.1,4/None,5");
    session_run(*state, "type k number");
    check_table(*state, "k,y/7,1/7,2/1.1,3/1.1,4/?,5");

    session_file(*state, "t.csv", "k,y\n8,1\n");
    session_refuses(*state, "type k category", "has changed");
    session_refuses(*state, "type k numbr", "number");
    session_refuses(*state, "type k number fold=yes", "category");
}

static void type_derives_dependent_columns_again(void **state)
{
    load(*state, "x,k,y\n\"1,500\",a,1\n\"2,250\",b,2\n", "");
    session_run(*state, "derive z = 2 * x; type x number decimal=comma");
    check_table(*state, "x,k,y,z/1.5,a,1,3/2.25,b,2,4.5");
    session_refuses(*state, "type k number", "no cell");
}

static void limits_are_refused_by_name(void **state)
{
    Text text = {0};
    text_add(&text, "x,y\n1,a\n2,%0*d\n3,b\n", (1 << 20) + 1, 0);
    refuses(*state, text_chars(&text), "", "line 3 has a field longer than the limit of 1 MiB");
    text_free(&text);
    for (size_t c = 0; c <= 100000; c++) {
        text_add_bytes(&text, c ? ",1" : "1", c ? 2 : 1);
    }
    refuses(*state, text_chars(&text), "", "100,000 columns");
    text_free(&text);
}

static void long_codes_stay_apart(void **state)
{
    reads(*state, "k,y\n9007199254740992,1\n9007199254740993,2\n9007199254740992,3\n",
          "k,y/9007199254740992,1/9007199254740993,2/9007199254740992,3", "too long");
    assert_string_equal(session_string(*state, "columns/k/type"), "category");
    session_run(*state, "derive z = k == 9007199254740993");
    check_table(*state, "k,y,z/9007199254740992,1,0/9007199254740993,2,1/9007199254740992,3,0");
    load_counting(*state, 3000, ',', "1234567890123456788,1\n1234567890123456789,2\n");
    assert_string_equal(session_string(*state, "columns/x/type"), "text");
    reads(*state, "x,y\n1000000000000000001,1\n2e18,2\n2.0e18,3\n", "x,y/1e18,1/2e18,2/2e18,3",
          "rounded");
    reads(*state, "k,y\n1023613888239869985,1\n4334516064318013200,2\n",
          "k,y/1023613888239869985,1/4334516064318013200,2", "too long");
    reads(*state, "id,y\n20,1\n21,1\n1023613888239869985,2\n",
          "id,y/20,1/21,1/1023613888239869985,2", "too long");
}

static void spreadsheet_errors_are_missing_in_any_language(void **state)
{
    reads(*state, "x,y\n1,1\n#ZAHL!,1\n#¡DIV/0!,1\n#NOM?,1\n####,1\nErr:502,1\n-1.#IND,1\n",
          "x,y/1,1/?,1/?,1/?,1/?,1/?,1/?,1", NULL);
    reads(*state, "x,y\n1,1\n1e999,1\n-9.0e+999,1\n-1.79769313486232E+308,1\n",
          "x,y/1,1/?,1/?,1/?,1", NULL);
    reads(*state, "x,y\n#1,1\n#2,1\n#1,1\n", "x,y/#1,1/#2,1/#1,1", NULL);
}

static void a_late_doubtful_mark_is_noted(void **state)
{
    load_counting(*state, 3000, ';', "1,234;1\n");
    assert_true(session_noted(*state, "1,234 is read as 1.234"));
}

static void identifiers_may_have_gaps(void **state)
{
    static const char *const headers[] = {"id,y", "Serial No.,y", "row_num,y"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        char *contents = counting_then(headers[i], 30, ',', ",1\n");
        load(*state, contents, "");
        assert_true(json_is_false(session_json(*state, "columns/0/selected")));
        free(contents);
    }
}

static void a_wrong_encoding_inside_quotes_is_named(void **state)
{
    char *contents = counting_then("x,y", 30000, ',', "1,\"K\xf6ln\"\n");
    refuses(*state, contents, "encoding=ascii", "line 30002 is not valid");
    free(contents);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dialects_give_the_same_table),
        cmocka_unit_test(sep_overrules_the_guess),
        cmocka_unit_test(one_column_keeps_its_cells),
        cmocka_unit_test(lines_around_the_table_are_skipped_with_a_note),
        cmocka_unit_test(joined_files_read_as_one),
        cmocka_unit_test(a_missing_header_is_noticed),
        cmocka_unit_test(names_are_made_distinct),
        cmocka_unit_test(rows_are_never_dropped_or_merged),
        cmocka_unit_test(encodings_are_named_and_never_guessed),
        cmocka_unit_test(the_decimal_mark_comes_from_the_whole_column),
        cmocka_unit_test(missing_cells_depend_on_their_company),
        cmocka_unit_test(a_few_words_do_not_retype_numbers),
        cmocka_unit_test(levels_merge_only_where_they_are_the_same),
        cmocka_unit_test(dates_need_a_settled_order),
        cmocka_unit_test(misleading_columns_start_unselected),
        cmocka_unit_test(type_starts_from_the_spelling),
        cmocka_unit_test(type_derives_dependent_columns_again),
        cmocka_unit_test(long_codes_stay_apart),
        cmocka_unit_test(spreadsheet_errors_are_missing_in_any_language),
        cmocka_unit_test(a_late_doubtful_mark_is_noted),
        cmocka_unit_test(identifiers_may_have_gaps),
        cmocka_unit_test(a_wrong_encoding_inside_quotes_is_named),
        cmocka_unit_test(limits_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
