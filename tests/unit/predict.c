/* Saved models, and other files' rows read as the training file's were. */
#include "support/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { HEADER_SIZE = 24 };

/* y = 2x, plus 10 for elm, and x is missing once. */
static const char training[] = "day;x;tree;y\n"
                               "13/01/2024;1,5;ash;3\n02/02/2024;2;elm;14\n03/03/2024;3;ash;6\n"
                               "04/04/2024;4;elm;18\n05/05/2024;5;ash;10\n06/06/2024;-9;ash;6\n";

static int start(void **state)
{
    Session *session = *state = session_new();
    session_run(session, "load '%s' na=-9", session_file(session, "train.csv", training));
    session_run(session, "save model '%s'", session_file(session, "m.fsm", NULL));
    return 0;
}

static char *predict_command(Session *session, const char *contents, const char *model)
{
    return text_format("predict '%s' model='%s' out='%s'",
                       session_file(session, "new.csv", contents),
                       session_file(session, model, NULL), session_file(session, "out.csv", NULL));
}

static void predict(Session *session, const char *contents)
{
    char *command = predict_command(session, contents, "m.fsm");
    session_run(session, "%s", command);
    free(command);
}

static void refuses(Session *session, const char *contents, const char *model, const char *cause)
{
    char *command = predict_command(session, contents, model);
    session_refuses(session, command, cause);
    free(command);
}

static Text read_file(Session *session, const char *name)
{
    Text text = {0};
    FILE *file = fopen(session_file(session, name, NULL), "rb");
    assert_non_null(file);
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file)) > 0;) {
        text_add_bytes(&text, piece, size);
    }
    fclose(file);
    return text;
}

static void write_file(Session *session, const char *name, const char *bytes, size_t size)
{
    FILE *file = fopen(session_file(session, name, NULL), "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

static void check_predictions(Session *session, size_t column, const double *expected, size_t count)
{
    Session *reader = session_new();
    session_run(reader, "load '%s'; rows", session_file(session, "out.csv", NULL));
    json_t *rows = session_json(reader, "rows");
    assert_int_equal(json_array_size(rows), count);
    for (size_t row = 0; row < count; row++) {
        json_t *cell = json_array_get(json_array_get(rows, row), column);
        assert_near(json_number_value(cell), expected[row], 1e-9);
    }
    session_free(reader);
}

static void columns_match_by_name_in_any_dialect(void **state)
{
    static const char *const files[] = {
        "tree,note,x\nelm,a,2.5\nash,b,4\n",
        "New trees\r\n\r\nX\tnote\tTREE\r\n2,5\ta\tElm.\r\n4\tb\t ASH \r\n",
        "x note tree\n2.5 \"a b\" elm\n4   c ash\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        predict(*state, files[i]);
        assert_int_equal(session_number(*state, "unseen"), 0);
        check_predictions(*state, 3, (double[]){15, 8}, 2);
    }
}

static void a_missing_column_is_named(void **state)
{
    refuses(*state, "x,y\n1,2\n", "m.fsm", "lacks the column tree");
    refuses(*state, "x,trees\n1,ash\n", "m.fsm", "'trees'");
    refuses(*state, "x,tree\nsmall,ash\n2,ash\n", "m.fsm", "'small' on line 2");
}

static void novelties_are_counted_and_markers_remembered(void **state)
{
    predict(*state, "x,tree\n-9,ash\n99,yew\n0,\n5,yew\n");
    assert_int_equal(session_number(*state, "unseen"), 2);
    assert_int_equal(session_number(*state, "outside"), 2);
    const double elm = 10 * (2.0 / 484) / (2.0 / 484 + 4.0 / 576); /* of 2 elms and 4 ashes */
    check_predictions(*state, 2, (double[]){6, 198 + elm, elm, 10 + elm}, 4);
}

static void a_file_with_the_target_is_scored(void **state)
{
    predict(*state, "x,tree,y\n2,ash,5\n3,ash,?\n4,elm,15\n");
    assert_near(session_number(*state, "metrics/mse/test"), 5, 1e-9);
    assert_near(session_number(*state, "metrics/medae/test"), 2, 1e-9);
    assert_true(session_noted(*state, "leave out 1 row"));
}

static void derived_columns_use_the_trained_formats(void **state)
{
    session_run(*state,
                "derive m = month(day); derive elm = tree == \"elm\"; derive t = m + 10 * elm");
    session_run(*state, "target t; features none; features m elm; save model '%s'",
                session_file(*state, "m.fsm", NULL));
    predict(*state, "tree,day\nELM,01/03/2024\noak,02/04/2024\n");
    check_predictions(*state, 2, (double[]){13, 4}, 2);
    assert_near(session_number(*state, "metrics/mse/test"), 0, 1e-9);
    refuses(*state, "tree,day\nelm,03/31/2024\n", "m.fsm", "written mdy");
}

static void classes_come_with_probabilities_and_text_stays_text(void **state)
{
    session_run(*state, "load '%s'; model tree; save model '%s'",
                session_file(*state, "c.csv", "k,y\nNA,1.0\nZA,2.0\nNA,1.0\nZA,2.0\n,2.0\n"),
                session_file(*state, "m.fsm", NULL));
    predict(*state, "k,prediction,y\nNA,=1+1,1\nNA,\"a,b\",7\n");
    assert_near(session_number(*state, "metrics/accuracy/test"), 1, 0);
    assert_true(session_noted(*state, "cannot predict"));
    Text out = read_file(*state, "out.csv");
    assert_string_equal(text_chars(&out), "k,prediction,y,prediction.1,p_1,p_2\n"
                                          "NA,\"'=1+1\",1,1,1,0\nNA,\"a,b\",7,1,1,0\n");
    text_free(&out);
}

static void many_chunks_come_out_in_order_on_any_threads(void **state)
{
    Text rows = {0};
    text_add(&rows, "x,tree,y,note\n");
    for (int row = 0; row < 50000; row++) {
        text_add(&rows, "%d,%s,%d,\"line\n%d\"\n", row, row % 3 ? "ash" : "elm",
                 2 * row + (row % 3 ? 0 : 10), row);
    }
    Text outputs[2];
    for (int i = 0; i < 2; i++) {
        session_run(*state, "option threads=%d", 1 + 2 * i);
        predict(*state, text_chars(&rows));
        assert_near(session_number(*state, "metrics/rmse/test"), 0, 1e-6);
        outputs[i] = read_file(*state, "out.csv");
    }
    assert_true(text_equal(text_chars(&outputs[0]), text_chars(&outputs[1])));
    session_run(*state, "load '%s'; filter abs(prediction - y) < 1e-6",
                session_file(*state, "out.csv", NULL));
    assert_int_equal(session_number(*state, "rows"), 50000);
    text_free(&outputs[0]);
    text_free(&outputs[1]);
    text_free(&rows);
}

static void a_model_keeps_its_units(void **)
{
    Session *session = session_new();
    session_run(session, "load '%s'; save model '%s'",
                session_file(session, "t.csv", "w,y\n1.5 kg,3\n2 kg,4\n4 kg,8\n"),
                session_file(session, "m.fsm", NULL));
    char *command = text_format("predict '%s' model='%s'",
                                session_file(session, "new.csv", "w;k\n2,5 kg;a\n3;b\n"),
                                session_file(session, "m.fsm", NULL));
    session_run(session, "%s", command);
    assert_near(session_number(session, "preview/0/prediction"), 5, 1e-9);
    assert_near(session_number(session, "preview/1/prediction"), 6, 1e-9);
    session_file(session, "new.csv", "w,k\n5 lb,a\n");
    session_refuses(session, command, "'5 lb' on line 2 is not a number");
    free(command);
    session_free(session);
}

static void bad_model_files_are_told_apart(void **state)
{
    const char *rows = "x,tree\n1,ash\n";
    Text file = read_file(*state, "m.fsm");
    for (size_t size = 0; size < file.length; size += 7) {
        write_file(*state, "bad.fsm", file.chars, size);
        refuses(*state, rows, "bad.fsm", "cut short");
    }
    file.chars[file.length - 3] ^= 1;
    write_file(*state, "bad.fsm", file.chars, file.length);
    refuses(*state, rows, "bad.fsm", "altered");
    file.chars[8]++;
    write_file(*state, "bad.fsm", file.chars, file.length);
    refuses(*state, rows, "bad.fsm", "newer");
    refuses(*state, rows, "train.csv", "not a model file");
    refuses(*state, rows, "absent.fsm", "cannot open");
    text_free(&file);
}

/* With the checksum mended, a changed byte must give predictions or an error, never a crash. */
static void damaged_contents_are_safe(void **state)
{
    session_run(*state, "derive m = month(day); save model '%s'",
                session_file(*state, "m.fsm", NULL));
    Text file = read_file(*state, "m.fsm");
    char *command = predict_command(*state, training, "bad.fsm");
    size_t refused = 0;
    for (size_t at = HEADER_SIZE; at < file.length; at++) {
        const char original = file.chars[at];
        file.chars[at] = (char)(original ^ (at % 2 ? 1 : 0x82));
        const uLong sum = crc32_z(0, (Bytef *)file.chars + HEADER_SIZE, file.length - HEADER_SIZE);
        for (size_t i = 0; i < 4; i++) {
            file.chars[HEADER_SIZE - 4 + i] = (char)(sum >> 8 * i);
        }
        write_file(*state, "bad.fsm", file.chars, file.length);
        refused += workspace_run(session_workspace(*state), command, NULL,
                                 &(Host){.discard_files = true}, &(Job){0}) != ERROR_NONE;
        file.chars[at] = original;
    }
    assert_in_range(refused, 1, file.length - HEADER_SIZE - 1);
    free(command);
    text_free(&file);
}

static void inputs_are_never_overwritten(void **state)
{
    const char *rows = session_file(*state, "new.csv", "x,tree\n1,ash\n");
    const char *model = session_file(*state, "m.fsm", NULL);
    const char *const outs[][2] = {{rows, "read as data"}, {model, "overwrite the model"}};
    for (size_t i = 0; i < COUNT_OF(outs); i++) {
        char *command = text_format("predict '%s' model='%s' out='%s'", rows, model, outs[i][0]);
        session_refuses(*state, command, outs[i][1]);
        free(command);
    }
    session_run(*state, "predict '%s'", rows);
    assert_near(session_number(*state, "preview/0/prediction"), 2, 1e-9);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, fixture_close)

static void scores_of_the_training_file_are_called_optimistic(void **state)
{
    Session *session = *state;
    session_run(session, "load '%s' na=-9", session_file(session, "train.csv", training));
    session_run(session, "predict '%s'", session_file(session, "copy.csv", training));
    assert_true(session_noted(session, "optimistic"));
    const char *model = session_file(session, "saved.fsm", NULL);
    session_run(session, "save model '%s'; predict '%s' model='%s'", model,
                session_file(session, "copy.csv", NULL), model);
    assert_true(session_noted(session, "optimistic"));
    session_run(session, "seal; predict '%s'", session_file(session, "copy.csv", NULL));
    assert_true(session_noted(session, "sealed rows too"));
    session_run(session, "predict '%s'", session_file(session, "new.csv", "x,tree,y\n1,ash,2\n"));
    assert_false(session_noted(session, "optimistic"));
}

static void the_decimal_mark_is_worked_out_afresh(void **state)
{
    Session *session = *state;
    predict(session, "x,tree\n1.125,ash\n");
    check_predictions(session, 2, (double[]){2.25}, 1);
    predict(session, "x;tree\n1.125;ash\n");
    check_predictions(session, 2, (double[]){2250}, 1);
    assert_true(session_noted(session, "decimal comma"));

    session_run(session, "load '%s'", session_file(session, "whole.csv", "x,y\n1,2\n2,4\n4,8\n"));
    session_run(session, "predict '%s'", session_file(session, "new.csv", "x;k\n1,125;a\n"));
    assert_near(session_number(session, "preview/0/prediction"), 2.25, 1e-9);

    Text late = {0};
    for (int row = 0; row <= 300; row++) {
        text_add(&late, row == 0 ? "x,tree\n" : row < 300 ? "1,ash\n" : "\"1,234\",ash\n");
    }
    predict(session, text_chars(&late));
    assert_true(session_noted(session, "decimal point"));
    text_free(&late);
}

/* Whole numbers, more than one block holds, between two cells. The caller frees it. */
static char *late_marks(char separator, const char *early, const char *late)
{
    Text text = {0};
    text_add(&text, "x%ctree\n", separator);
    for (int row = 0; row <= 60000; row++) {
        text_add(&text, "%s%cash\n", row == 300 ? early : row == 60000 ? late : "1", separator);
    }
    return text_take(&text);
}

static void a_late_decimal_mark_is_read_unless_cells_disagree(void **state)
{
    static const struct {
        char separator;
        const char *early, *late, *refusal;
    } cases[] = {
        {'\t', "1", "0,75", NULL},
        {'\t', "2,5", "0,75", NULL},
        {';', "1", "0.75", NULL},
        {';', "1", "0,75", NULL},
        {'\t', "1,234", "0,75", "line 60002"},
        {'\t', "1.000", "0,75", "line 60002"},
        {'\t', "0,75", "1,234", "line 302"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *contents = late_marks(cases[i].separator, cases[i].early, cases[i].late);
        if (cases[i].refusal) {
            refuses(*state, contents, "m.fsm", cases[i].refusal);
        } else {
            predict(*state, contents);
            Text out = read_file(*state, "out.csv");
            assert_near(strtod(strrchr(text_chars(&out), ',') + 1, NULL), 1.5, 1e-9);
            text_free(&out);
        }
        free(contents);
    }
}

static void remarks_in_an_unnamed_last_column_are_kept(void **state)
{
    predict(*state, "x,tree,\n1,ash,\n2,ash,check\n3,ash,\n");
    check_predictions(*state, 3, (double[]){2, 4, 6}, 3);
}

static void titles_may_outnumber_the_rows(void **state)
{
    static const char *const files[] = {
        "Tree report 2024\nExported by me\nOn 31 January\nx,tree\n1,ash\n",
        "Account;123\nFrom;1.1.2024\nTo;2.2.2024\n\nX,tree\n1,ash\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        predict(*state, files[i]);
        check_predictions(*state, 2, (double[]){2}, 1);
        assert_true(session_noted(*state, "skipped lines 1-3"));
    }
}

static void train_on(Session *session, const char *contents, const char *commands)
{
    session_run(session, "load '%s'; %s", session_file(session, "other.csv", contents), commands);
    session_run(session, "save model '%s'", session_file(session, "m.fsm", NULL));
}

static void true_and_false_match_one_and_zero(void **state)
{
    Session *session = *state;
    static const char *const styles[][2] = {
        {"False", "True"}, {"0", "1"}, {"FALSE", "TRUE"}, {"0.0", "1.0"}};
    for (size_t i = 0; i < COUNT_OF(styles) * COUNT_OF(styles); i++) {
        const char *const *old = styles[i / COUNT_OF(styles)];
        const char *const *new = styles[i % COUNT_OF(styles)];
        char *feature = text_format("member,y\n%s,10.5\n%s,10.5\n%s,0.5\n%s,0.5\n", old[1], old[1],
                                    old[0], old[0]);
        char *members = text_format("member\n%s\n%s\n", new[1], new[0]);
        train_on(session, feature, "target y task=regression; model linear");
        predict(session, members);
        assert_int_equal(session_number(session, "unseen"), 0);
        check_predictions(session, 1, (const double[]){10.5, 0.5}, 2);

        char *target =
            text_format("x,y\n1.5,%s\n2,%s\n8,%s\n9,%s\n", old[0], old[0], old[1], old[1]);
        char *labelled =
            text_format("x,y\n1,%s\n9,%s\n8,%s\n2,%s\n", new[0], new[1], new[1], new[1]);
        train_on(session, target, "target y task=classification");
        predict(session, labelled);
        assert_near(session_number(session, "metrics/accuracy/test"), 0.75, 1e-12);
        assert_near(session_number(session, "metrics/recall/test"), 2.0 / 3, 1e-12);
        assert_near(session_number(session, "metrics/precision/test"), 1, 1e-12);
        free(feature);
        free(members);
        free(target);
        free(labelled);
    }
}

static void other_columns_take_no_truth_values(void **state)
{
    Session *session = *state;
    train_on(session, "n,flag,k,y\n0,0,True,1.5\n1,1,False,2.5\n5,1,Maybe,7\n1,0,True,3\n",
             "target y task=regression; features n flag k");
    refuses(session, "n,flag,k\nTrue,1,True\n", "m.fsm", "'True'");
    refuses(session, "n,flag,k\n1,True,True\n1,perhaps,True\n", "m.fsm", "'perhaps'");
    predict(session, "n,flag,k\n1,1,1\n");
    assert_int_equal(session_number(session, "unseen"), 1);
}

/* Of 200 rows, the first so many lack a, and the last so many lack k. */
static char *with_blanks(size_t in_a, size_t in_k)
{
    Text text = {};
    text_add(&text, "a,k,y\n");
    for (size_t row = 0; row < 200; row++) {
        text_add(&text, "%s,%s,%zu.5\n", row < in_a ? "" : number_exact((double)(row % 17)).chars,
                 row + in_k >= 200 ? ""
                 : row % 2         ? "ash"
                                   : "elm",
                 row % 23);
    }
    return text_take(&text);
}

static void cells_that_were_seldom_missing_are_counted(void **state)
{
    Session *session = *state;
    static const struct {
        size_t trained, in_a, in_k, imputed;
    } cases[] = {{0, 0, 0, 0},       {0, 1, 0, 1},   {0, 20, 30, 50},
                 {0, 150, 150, 200}, {10, 14, 0, 0}, {10, 14, 3, 3},
                 {10, 180, 0, 180},  {40, 40, 0, 0}, {40, 180, 5, 185}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *old = with_blanks(cases[i].trained, 0);
        char *new = with_blanks(cases[i].in_a, cases[i].in_k);
        train_on(session, old, "target y");
        predict(session, new);
        assert_int_equal(session_number(session, "imputed"), cases[i].imputed);
        session_run(session, "predict '%s'", session_file(session, "new.csv", NULL));
        assert_int_equal(session_number(session, "imputed"), cases[i].imputed);
        assert_int_equal(session_noted(session, "imputed values"), cases[i].imputed > 0);
        free(old);
        free(new);
    }
    assert_true(session_noted(session, "a (90%)"));
}

static void scores_name_the_positive_class(void **state)
{
    Session *session = *state;
    train_on(session, "x,y\n1.5,gone\n2,gone\n8,kept\n9,kept\n", "target y positive=gone");
    predict(session, "x,y\n1,gone\n9,gone\n8,kept\n");
    assert_string_equal(session_string(session, "positive"), "gone");
    assert_near(session_number(session, "metrics/recall/test"), 0.5, 1e-12);
    assert_non_null(strstr(session_text(session), "positive class is gone"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(columns_match_by_name_in_any_dialect),
        TEST(the_decimal_mark_is_worked_out_afresh),
        TEST(a_late_decimal_mark_is_read_unless_cells_disagree),
        TEST(remarks_in_an_unnamed_last_column_are_kept),
        TEST(titles_may_outnumber_the_rows),
        TEST(a_missing_column_is_named),
        TEST(novelties_are_counted_and_markers_remembered),
        TEST(a_file_with_the_target_is_scored),
        TEST(derived_columns_use_the_trained_formats),
        TEST(classes_come_with_probabilities_and_text_stays_text),
        TEST(many_chunks_come_out_in_order_on_any_threads),
        TEST(a_model_keeps_its_units),
        TEST(bad_model_files_are_told_apart),
        TEST(damaged_contents_are_safe),
        TEST(inputs_are_never_overwritten),
        TEST(scores_of_the_training_file_are_called_optimistic),
        TEST(true_and_false_match_one_and_zero),
        TEST(other_columns_take_no_truth_values),
        TEST(cells_that_were_seldom_missing_are_counted),
        TEST(scores_name_the_positive_class),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
