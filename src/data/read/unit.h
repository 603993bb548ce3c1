/* Numbers that carry a unit, such as 74 bhp or 268.7平米. */
#pragma once

#include "data/read/dictionary.h"
#include "data/read/missing.h"
#include "data/table.h"

typedef struct {
    char chars[64];
} BareNumber;

/* What follows the number that the text starts with, if that could be a unit; else NULL. */
const char *unit_of(const char *text);

/* The text without that unit, singular or plural, in *bare; or the text itself. */
const char *unit_remove(const char *text, const char *unit, BareNumber *bare);

/* The commonest unit of a column, and how its cells stand to that. */
typedef struct {
    char unit[UNIT_SIZE];           /* "" if there is none */
    const DictionaryEntry *example; /* that has it */
    size_t with, distinct;          /* cells that have it, and their spellings */
    size_t bare, others; /* numbers without one, 0 aside; any other cells that are not missing */
    bool padded;         /* some start with a needless 0, as codes do */
} UnitSurvey;

UnitSurvey unit_survey(const Dictionary *dictionary, const Markers *markers);

/* Whether the cells are plainly measurements in that unit, and not labels. */
bool unit_is_evident(const UnitSurvey *survey);
