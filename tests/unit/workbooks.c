/* xlsx workbooks, made here from their XML. */
#include "support/fixture.h"
#include "support/loading.h"

#include <stdlib.h>

#define RELATION(id, kind, target)                                                                 \
    "<Relationship Id='" id "' Type='x/" kind "' Target='" target "'/>"
#define WORD(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define NUMBER(text) "<c><v>" text "</v></c>"
#define STYLED(style, text) "<c s='" style "'><v>" text "</v></c>"
#define ROW(cells) "<row>" cells "</row>"
#define HEADER ROW(WORD("x") WORD("y"))
#define TABLE HEADER ROW(NUMBER("1") NUMBER("2")) ROW(NUMBER("3") NUMBER("6"))

static const char relations[] = "<Relationships>" RELATION("a", "worksheet", "sheets/two.xml")
    RELATION("b", "worksheet", "/xl/sheets/one.xml") RELATION("c", "sharedStrings", "text.xml")
        RELATION("d", "styles", "styles.xml") "</Relationships>";

static const char strings[] =
    "<sst><si><t>k</t></si><si><r><t>a, </t></r><r><t>\"b\"_x0021_</t></r></si>"
    "<si><t>東京</t><rPh><t>トウキョウ</t></rPh></si></sst>";

/* Styles 1 to 4: a built-in date, a date and time, a time, and a number whose code has letters. */
static const char styles[] =
    "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='[$-409]d\\-mmm\\-yy h:mm;@'/>"
    "<numFmt numFmtId='165' formatCode='[Red]0.0 \"days\"'/></numFmts>"
    "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/>"
    "<xf numFmtId='164'/><xf numFmtId='21'/><xf numFmtId='165'/></cellXfs></styleSheet>";

/* Its sheets are called Data and 1. */
static const char *write_workbook(Session *session, const char *properties, const char *first,
                                  const char *second)
{
    char *book =
        text_format("<x:workbook><x:workbookPr %s/><x:sheets><x:sheet name='Data' r:id='b'/>"
                    "<x:sheet name='1' r:id='a'/></x:sheets></x:workbook>",
                    properties);
    char *one = text_format("<worksheet><sheetData>%s</sheetData></worksheet>", first);
    char *two = text_format("<worksheet><sheetData>%s</sheetData></worksheet>", second);
    const char *package =
        "<Relationships>" RELATION("a", "officeDocument", "xl/book.xml") "</Relationships>";
    const char *path =
        write_zip(session, (const char *[]){"_rels/.rels", package, "xl/sheets/two.xml", two,
                                            "xl/sheets/one.xml", one, "xl/book.xml", book,
                                            "xl/_rels/book.xml.rels", relations, "xl/Text.xml",
                                            strings, "xl/styles.xml", styles, NULL});
    free(two);
    free(one);
    free(book);
    return path;
}

static void sheet_reads(Session *session, const char *rows, const char *expected)
{
    session_run(session, "load '%s'", write_workbook(session, "", rows, ""));
    check_table(session, expected);
}

static void cells_are_read_by_their_type(void **state)
{
    sheet_reads(*state,
                ROW("<c t='s'><v>0</v></c>" WORD("y"))
                    ROW("<c t='s'><v>1</v></c>" NUMBER("1.1000000000000001"))
                        ROW("<c t='s'><v>2</v></c><c><f>B2*2</f><v>2.2E0</v></c>")
                            ROW("<c t='b'><v>1</v></c><c t='e'><f>1/0</f><v>#DIV/0!</v></c>")
                                ROW("<c t='str'><f>A1</f><v>k</v></c>" STYLED("4", "3")),
                "k,y/a, \"b\"!,1.1/東京,2.2/TRUE,?/k,3");
    sheet_reads(*state, HEADER ROW(NUMBER("1") "<c><f>A2</f><v/></c>") ROW(NUMBER("2") NUMBER("3")),
                "x,y/1,?/2,3");
    assert_true(session_noted(*state, "1 formula with no saved value"));
    session_run(*state, "load '%s' decimal=comma",
                write_workbook(*state, "", HEADER ROW(NUMBER("1.234") WORD("2,5")), ""));
    check_table(*state, "x,y/1.234,2.5");
}

static void styles_tell_dates_from_numbers(void **state)
{
    const char *rows = HEADER ROW(STYLED("1", "45322") STYLED("3", "0.5"))
        ROW(STYLED("2", "45322.749999999993") STYLED("3", "1.25")) ROW(STYLED("1", "1"));
    sheet_reads(*state, rows, "x,y/2024-01-31,12:00:00/2024-01-31 18:00:00,30:00:00/1900-01-01,?");
    session_run(*state, "load '%s'", write_workbook(*state, "date1904='1'", rows, ""));
    check_table(*state, "x,y/2028-02-01,12:00:00/2028-02-01 18:00:00,30:00:00/1904-01-02,?");
}

static void the_layout_rules_apply(void **state)
{
    sheet_reads(
        *state,
        "<row r='2'><c r='B2'/>" WORD(
            "Sales in spring") "</row>"
                               "<row r='4'><c r='A4' s='1'/>" WORD("k") WORD("x") WORD(
                                   "y") "</row>" ROW("<c/>" WORD("a") NUMBER("1") NUMBER("2"))
                                   ROW("<c/>" WORD("b") "<c r='D6'><v>4</v></c>") ROW(
                                       "<c/>" WORD("c") NUMBER("5"))
                                       ROW("<c/>" WORD("Total") NUMBER("6") NUMBER(
                                           "6")) "<row r='12'><c/>" WORD("Made by Ann") "</row>",
        "k,x,y/a,1,2/b,?,4/c,5,?");
    assert_int_equal(session_number(*state, "header_line"), 4);
    assert_true(session_noted(*state, "line 12, below the table"));
}

static void several_tables_need_a_choice(void **state)
{
    const char *path = write_workbook(*state, "", TABLE ROW(NUMBER("4") NUMBER("8")),
                                      HEADER ROW(NUMBER("5") NUMBER("9")));
    refuses_file(*state, "", "the sheets 'Data' and '1'; choose one with sheet=");
    refuses_file(*state, "sheet=3", "no sheet '3'");
    session_run(*state, "load '%s' sheet=1", path);
    check_table(*state, "x,y/5,9");
    session_run(*state, "load '%s' sheet=data; predict '%s' sheet=2", path, path);
    assert_near(session_number(*state, "preview/0/prediction"), 10, 1e-9);

    session_run(*state, "load '%s'", write_workbook(*state, "", ROW(WORD("Read me")), TABLE));
    check_table(*state, "x,y/1,2/3,6");
    assert_true(session_noted(*state, "read the sheet '1'"));
}

static void a_long_sheet_is_read_whole_and_again(void **state)
{
    Text rows = {0};
    text_add(&rows, HEADER);
    for (int row = 1; row <= 30001; row++) {
        text_add(&rows, ROW(NUMBER("%d") WORD("0%d")), row, row % 3);
    }
    session_run(*state, "load '%s'", write_workbook(*state, "", text_chars(&rows), ""));
    assert_near(session_number(*state, "columns/x/mean"), 15001, 0);
    session_run(*state, "type y category; rows 1");
    assert_string_equal(session_string(*state, "rows/0/1"), "01");
    text_free(&rows);
}

static void damage_is_refused(void **state)
{
    static const char *const sheets[][2] = {
        {TABLE "<row>", "mismatched tag"},
        {TABLE "<row r='2'/>", "row 2 is out of order"},
        {HEADER ROW("<c r='B2'><v>1</v></c><c r='A2'><v>1</v></c>"), "cells out of order"},
        {HEADER ROW("<c r='ZZZZ2'><v>1</v></c>"), "too many columns"},
        {HEADER ROW("<c t='s'><v>3</v></c>"), "text that it does not have"},
    };
    for (size_t i = 0; i < COUNT_OF(sheets); i++) {
        write_workbook(*state, "", sheets[i][0], "");
        refuses_file(*state, "", sheets[i][1]);
    }
    write_zip(*state, (const char *[]){"_rels/.rels", "<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", NULL});
    refuses_file(*state, "", "DOCTYPE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_are_read_by_their_type),
        cmocka_unit_test(styles_tell_dates_from_numbers),
        cmocka_unit_test(the_layout_rules_apply),
        cmocka_unit_test(several_tables_need_a_choice),
        cmocka_unit_test(a_long_sheet_is_read_whole_and_again),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
