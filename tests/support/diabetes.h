/* A session on the settings that the reference values from scikit-learn 1.9 were taken with. */
#pragma once

#include "support/fixture.h"

static inline int diabetes_open(void **state)
{
    *state = session_new();
    session_run(*state,
                "load sample:diabetes; features bmi pressure triglyceride; model ridge alpha=10");
    return 0;
}

#define DIABETES_TEST(test) cmocka_unit_test_setup_teardown(test, diabetes_open, fixture_close)

#define DIABETES_TRAIN_R2 0.48031854955457176
#define DIABETES_TEST_R2 0.4640394226735186
