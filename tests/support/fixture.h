/* A test whose *state is a fresh session. */
#pragma once

#include "support/session.h"

static inline int fixture_open(void **state)
{
    *state = session_new();
    return 0;
}

static inline int fixture_close(void **state)
{
    session_free(*state);
    return 0;
}

#define SESSION_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_open, fixture_close)
