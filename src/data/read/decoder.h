/* Text in a named encoding, as UTF-8. */
#pragma once

#include "data/read/source.h"

/* Stacks a decoder on *source. It ends at a fault, with a byte that UTF-8 forbids. */
bool decoder_open(Source **source, const char *encoding, Error *error);
