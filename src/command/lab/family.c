#include "command/command.h"

#define COMMANDS(ENTRY)                                                                            \
    ENTRY(curve_command)                                                                           \
    ENTRY(learning_command)                                                                        \
    ENTRY(biasvar_command)                                                                         \
    ENTRY(compare_command)                                                                         \
    ENTRY(auto_command)                                                                            \
    ENTRY(tune_command)                                                                            \
    ENTRY(diagnose_command)                                                                        \
    ENTRY(importance_command)                                                                      \
    ENTRY(worst_rows_command)

COMMAND_FAMILY(lab_family, "Study over- and underfitting", COMMANDS);
