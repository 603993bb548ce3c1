/* An origin's text, a piece at a time: unzipped, and turned into UTF-8. */
#pragma once

#include "data/read/buffer.h"
#include "data/read/origin.h"

enum { INPUT_PIECE_SIZE = 128 * 1024 };

typedef struct Input Input;

Input *input_open(Origin *origin, const Job *job, Error *error);
void input_close(Input *input); /* NULL is allowed */

/* Appends the next piece. What cannot be decoded becomes a byte that UTF-8 forbids, so that the
 * check of the text names its line. */
bool input_read(Input *input, Buffer *text, Error *error);
bool input_ended(const Input *input);

/* The share of the file that has been read; 0 while its size is unknown. */
double input_progress(const Input *input);

/* Of the unzipped bytes so far; never 0. */
uint32_t input_checksum(const Input *input);
