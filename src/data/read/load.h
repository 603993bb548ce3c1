/* Reads a whole file into a table. */
#pragma once

#include "data/read/origin.h"

/* What was decided. */
typedef struct {
    char separator;
    size_t header_line; /* 0 if there is none */
    bool decimal_commas, day_first, month_first;
    Strings notes;
} LoadAccount;

/* The table keeps a reference to the origin. The caller frees the account's notes. */
Table *load_table(Origin *origin, LoadAccount *account, Job *job, Error *error);
