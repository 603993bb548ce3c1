/* An origin as delimited UTF-8 text, a piece at a time, whatever its format. */
#pragma once

#include "data/read/formats/format.h"

typedef struct Input Input;

Input *input_open(Origin *origin, const Job *job, Error *error);
void input_close(Input *input); /* NULL is allowed */

const Container *input_container(const Input *input);

/* Appends the next piece. What cannot be decoded becomes a byte that UTF-8 forbids, so that the
 * check of the text names its line. */
bool input_read(Input *input, Buffer *text, Error *error);
bool input_ended(const Input *input);

/* The share of the file that has been read; 0 while its size is unknown. */
double input_progress(const Input *input);

/* Of the unpacked bytes so far; never 0. */
uint32_t input_checksum(const Input *input);
