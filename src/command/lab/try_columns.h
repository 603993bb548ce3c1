/* Whether the dates and text that start unselected are worth selecting. */
#pragma once

#include "command/command.h"

/* Selects, in the call's draft, each that improves a cheap model's held-out loss, and says which.
 * It does nothing once the user has chosen the features. */
bool try_unselected_columns(Call *call, Strings *added);
