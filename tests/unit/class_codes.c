/* Which whole numbers are codes for classes, and which are amounts. */
#include "support/fixture.h"

#include "base/random.h"

#include <math.h>

typedef enum { ON_A_LINE, SHUFFLED, UNRELATED } Layout;

/* Rows of three features and a code, from `first` up, with so many rows for each. */
static void load_codes(Session *session, const char *name, Layout layout, int first,
                       const int *sizes)
{
    Text text = {0};
    Rng rng = {7};
    text_add(&text, "a,b,c,%s\n", name);
    for (int k = 0; sizes[k] > 0; k++) {
        for (int row = 0; row < sizes[k]; row++) {
            for (int f = 0; f < 3; f++) {
                const int centre = layout == ON_A_LINE ? k : (k * (f + 2) + f) % 5;
                text_add(&text, "%.3f,", (layout != UNRELATED) * centre + rng_normal(&rng));
            }
            text_add(&text, "%d\n", first + k);
        }
    }
    session_run(session, "load %s", session_file(session, "codes.csv", text.chars));
    text_free(&text);
}

static const int flat[] = {40, 44, 37, 41, 39, 42, 0};
static const int bell[] = {6, 30, 110, 95, 28, 5, 0};

static void has_task(Session *session, const char *task)
{
    session_run(session, "target");
    assert_string_equal(session_string(session, "task"), task);
}

static void a_telling_name_decides(void **state)
{
    for (const char *const *name =
             PARAM_WORDS("class", "Cover_Type", "typeOfGlass", "cultivar_id", "label");
         *name; name++) {
        load_codes(*state, *name, ON_A_LINE, 1, flat);
        has_task(*state, "classification");
    }
    for (const char *const *name =
             PARAM_WORDS("quality", "class_size", "number_of_species", "nVisits");
         *name; name++) {
        load_codes(*state, *name, SHUFFLED, 1, flat);
        has_task(*state, "regression");
    }
}

static void otherwise_neighbouring_codes_decide(void **state)
{
    load_codes(*state, "y", SHUFFLED, 0, flat);
    has_task(*state, "classification");
    load_codes(*state, "y", SHUFFLED, 1, (const int[]){4000, 3000, 5000, 4000, 0});
    has_task(*state, "classification");
    load_codes(*state, "y", ON_A_LINE, 0, (const int[]){50, 50, 50, 0});
    has_task(*state, "classification");
    load_codes(*state, "y", ON_A_LINE, 0, flat);
    has_task(*state, "regression");
    load_codes(*state, "y", UNRELATED, 0, flat);
    has_task(*state, "regression");
    load_codes(*state, "label", ON_A_LINE, 1, bell);
    has_task(*state, "regression");
    load_codes(*state, "y", SHUFFLED, 1990, flat);
    has_task(*state, "regression");
    load_codes(*state, "y", SHUFFLED, 0, (const int[]){600, 60, 20, 4, 0});
    has_task(*state, "regression");
}

static void the_guess_is_told_and_can_be_overruled(void **state)
{
    load_codes(*state, "class", ON_A_LINE, 1, flat);
    assert_true(session_noted(*state, "`target class task=regression`"));
    session_run(*state, "target class task=classification");
    assert_false(session_noted(*state, "task=regression"));
    session_run(*state, "target class task=regression; type class number");
    has_task(*state, "regression");
    session_run(*state, "target a; target class");
    assert_true(session_noted(*state, "`target class task=regression`"));
    session_run(*state, "target class transform=log");
    has_task(*state, "regression");
}

static void sealed_rows_have_no_say(void **state)
{
    Text text = {0};
    text_add(&text, "t,class,x\n");
    for (int row = 0; row < 100; row++) {
        text_add(&text, "%d.5,%g,%.3f\n", row, row < 90 ? row % 3 : 0.25, sin(row));
    }
    session_run(*state, "load %s; target class", session_file(*state, "late.csv", text.chars));
    has_task(*state, "regression");
    session_run(*state, "seal 0.2 time=t; target class");
    has_task(*state, "classification");
    text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_telling_name_decides),
        SESSION_TEST(otherwise_neighbouring_codes_decide),
        SESSION_TEST(the_guess_is_told_and_can_be_overruled),
        SESSION_TEST(sealed_rows_have_no_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
