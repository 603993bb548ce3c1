#include "command/command.h"

extern const Command curve_command, learning_command, biasvar_command, compare_command,
    tune_command, diagnose_command, importance_command, worst_rows_command;

static const Command *const commands[] = {
    &curve_command,      &learning_command,   &biasvar_command,
    &compare_command,    &tune_command,       &diagnose_command,
    &importance_command, &worst_rows_command, NULL};

const CommandFamily lab_family = {"Study over- and underfitting", commands};
