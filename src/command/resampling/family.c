#include "command/command.h"

extern const Command fit_command, holdout_command, kfold_command, loo_command, bootstrap_command,
    scheme_command, runs_command, use_command, seal_command, final_command;

static const Command *const commands[] = {&fit_command,
                                          &holdout_command,
                                          &kfold_command,
                                          &loo_command,
                                          &bootstrap_command,
                                          &scheme_command,
                                          &runs_command,
                                          &use_command,
                                          &seal_command,
                                          &final_command,
                                          NULL};

const CommandFamily resampling_family = {"Evaluate", commands};
