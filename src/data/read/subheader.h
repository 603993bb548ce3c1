/* Rows between the names and the data: units, rules, and a survey's questions and choices. */
#pragma once

#include "data/read/shape.h"

/* The first row of data below the names. */
size_t subheader_end(const Shape *shape, size_t names);

/* Over the columns of values, most of the row's words read like units. */
bool subheader_has_units(const Shape *shape, size_t row);

/* It has only dashes. One stands for no unit, and a run of them underlines a name. */
bool subheader_has_dashes(const Shape *shape, size_t row);

/* Whether it is the row of internal ids with which Qualtrics ends its header. */
bool subheader_has_ids(const Head *head, size_t row);

/* A column's name, where `names` is one of two rows that share the naming: `upper` and the next. */
const char *subheader_name(const Head *head, size_t upper, size_t names, size_t field);

/* Whether the row and the one above it do. */
bool subheader_shares_names(const Shape *shape, size_t row);
