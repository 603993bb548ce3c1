/* Every family of commands, in the order that help shows them. */
#include "base/suggest.h"
#include "command/command.h"
#include "pipeline/catalog.h"

#include <strings.h>

extern const CommandFamily io_family, data_family, modelling_family, resampling_family, lab_family,
    plotting_family, results_family, screen_family, session_family;

const CommandFamily *const command_families[] = {
    &io_family,       &data_family,    &modelling_family, &resampling_family, &lab_family,
    &plotting_family, &results_family, &screen_family,    &session_family,    NULL,
};

const Command *command_at(size_t index)
{
    for (const CommandFamily *const *family = command_families; *family; family++) {
        for (const Command *const *command = (*family)->commands; *command; command++) {
            if (index-- == 0) {
                return *command;
            }
        }
    }
    return NULL;
}

const Command *command_find(const char *name, Error *error)
{
    const Command *command = NULL;
    for (size_t i = 0; (command = command_at(i)); i++) {
        if (strcasecmp(command->name, name) == 0) {
            return command;
        }
    }
    Error ignored;
    if (model_type_find(name, &ignored)) {
        error_set(error, "'%s' is a model, not a command; choose it with `model %s`", name, name);
        return NULL;
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; (command = command_at(i)); i++) {
        suggest_offer(&suggestion, command->name);
    }
    suggest_error(&suggestion, "command", "`help` lists them", error);
    return NULL;
}

char *command_usage(const Command *command)
{
    const bool has_words = command->usage && *command->usage;
    return text_format("%s%s%s%s", command->name, has_words ? " " : "",
                       has_words ? command->usage : "", command->options ? " [NAME=VALUE...]" : "");
}
