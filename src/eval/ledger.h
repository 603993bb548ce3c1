/* Adds up one candidate's trials, in order, into its evaluation. */
#pragma once

#include "eval/trial.h"

typedef struct Ledger Ledger;

Ledger *ledger_open(const Study *study, const Needs *needs, Evaluation *evaluation, Job *job,
                    Error *error);
bool ledger_record(Ledger *ledger, const Trial *trial, size_t variant, size_t split, Error *error);

/* Sums up the splits that were recorded, and frees the ledger. NULL is allowed. */
bool ledger_close(Ledger *ledger, Error *error);
