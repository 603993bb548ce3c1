/* ARFF, and the formats that are named but not read. */
#include "support/fixture.h"
#include "support/loading.h"

#include <stdlib.h>
#include <string.h>

#define DECLARATIONS                                                                               \
    "% about\r\n@RELATION buds\r\n\r\n@attribute 'bud size' REAL % in mm\r\n"                      \
    "@attribute kind{3,1, 'a, b'}\r\n@attribute\tnote string\r\n@data\r\n"

static void dense_and_sparse_rows_are_read(void **state)
{
    reads(*state, DECLARATIONS "1.5, 'a, b' ,'it\\'s \"so\"'\r\n% aside\r\n?,1,x % why\r\n2\t3 y",
          "bud size,kind,note/1.5,a, b,it's \"so\"/?,1,x/2,3,y", NULL);
    assert_string_equal(session_string(*state, "format"), "ARFF");
    reads(*state, DECLARATIONS "{0 2, 2 'x y'}\n{}\n{1 1}\n",
          "bud size,kind,note/2,3,x y/0,3,?/0,1,?", NULL);
    assert_string_equal(session_string(*state, "columns/kind/type"), "category");
}

static void faults_name_the_file_s_own_line(void **state)
{
    refuses(*state, DECLARATIONS "1,1,x\n2,3\n", "", "line 9 has 2 fields");
    refuses(*state, DECLARATIONS "1,1,'x\n", "", "line 8 opens a quote");
    refuses(*state, DECLARATIONS "1,1,x,{2}\n", "", "line 8 gives its row a weight");
    refuses(*state, DECLARATIONS "{3 1}\n", "", "line 8 is not a sparse row");
    refuses(*state, DECLARATIONS "{1 1, 0 1}\n", "", "line 8 is not a sparse row");
    refuses(*state, "@relation r\n@attribute bag relational\n", "", "relational");
    refuses(*state, "@relation r\n@attribute x real\n", "", "no @data");
}

static void type_and_predict_read_it_too(void **state)
{
    Text text = {0};
    text_add(&text, "@relation r\n@attribute x real\n@attribute y real\n@data\n");
    for (int row = 0; row < 40000; row++) {
        text_add(&text, "0%d,%d\r\n", row % 3, row % 3 * 2);
    }
    load(*state, text_chars(&text), "");
    text_free(&text);
    session_run(*state, "type x category; rows 2");
    assert_string_equal(session_string(*state, "rows/1/0"), "01");
    session_run(*state, "predict '%s'", session_file(*state, "t.csv", NULL));
    assert_int_equal(session_number(*state, "rows"), 40000);
    assert_near(session_number(*state, "preview/2/prediction"), 4, 1e-9);
}

static void other_formats_are_named(void **state)
{
    static const char *const files[][2] = {
        {"PAR1\x15\4\x15", "t.csv is Parquet; convert it with `python3"},
        {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\1", "is an xls workbook"},
        {"SQLite format 3\1", "sqlite3 -csv"},
        {"{\"x\":1}\n{\"x\":2}\n", "is JSON Lines"},
        {"\ufeff[\n {\"x\": 1}]", "is JSON;"},
        {"<!DOCTYPE html><html>", "is HTML"},
        {"<?xml version='1.0'?><a/>", "is XML"},
        {"+1 1:0.5 7:-2\n-1 2:1\n", "is LIBSVM"},
        {"3 qid:1 1:1 2:0 # one\n", "is LIBSVM"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        refuses(*state, files[i][0], "", files[i][1]);
    }
    reads(*state, "PAR1,ORC\n1,2\n", "PAR1,ORC/1,2", NULL);
    reads(*state, "[m],[kg]\n1,2\n", "[m],[kg]/1,2", NULL);
    reads(*state, "1 10:30 11:45\n2 09:15 12:00\n", "c1,c2,c3/1,10:30,11:45/2,09:15,12:00",
          "header=");
    refuses(*state, "x\n\xc4\xe3\n", "", "gb18030 (simplified Chinese)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_and_sparse_rows_are_read),
        cmocka_unit_test(faults_name_the_file_s_own_line),
        cmocka_unit_test(type_and_predict_read_it_too),
        cmocka_unit_test(other_formats_are_named),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
