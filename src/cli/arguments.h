/* The command line. */
#pragma once

#include "command/script.h"
#include "command/workspace.h"

typedef enum { EXIT_DONE, EXIT_COMMAND_FAILED, EXIT_USAGE, EXIT_ASSERTION } ExitStatus;

/* One -e or -f. */
typedef struct {
    const char *text;
    bool is_file;
} ScriptArgument;

typedef struct {
    const char *data, *target, *threads, *seed;
    ScriptArgument *steps;
    size_t step_count;
    Variables variables;
    bool interactive, json, plain, resume, help, version;
} Arguments;

bool arguments_parse(int count, char **words, Arguments *arguments, Error *error);
void arguments_free(Arguments *arguments);

/* A new workspace that knows the -D variables. */
Workspace *arguments_workspace(const Arguments *arguments, Runner *runner);

/* The commands that --threads and --seed stand for, and those of DATA and --target. */
void arguments_option_commands(const Arguments *arguments, Strings *commands);
void arguments_data_commands(const Arguments *arguments, Strings *commands);

/* Prints the answer to --help or --version, if either was asked. */
bool arguments_answer(const Arguments *arguments, const char *program);
