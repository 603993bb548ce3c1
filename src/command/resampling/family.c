#include "command/command.h"

#define COMMANDS(ENTRY)                                                                            \
    ENTRY(fit_command)                                                                             \
    ENTRY(holdout_command)                                                                         \
    ENTRY(kfold_command)                                                                           \
    ENTRY(loo_command)                                                                             \
    ENTRY(bootstrap_command)                                                                       \
    ENTRY(scheme_command)                                                                          \
    ENTRY(structure_command)                                                                       \
    ENTRY(runs_command)                                                                            \
    ENTRY(use_command)                                                                             \
    ENTRY(seal_command)                                                                            \
    ENTRY(final_command)

COMMAND_FAMILY(resampling_family, "Evaluate", COMMANDS);
