/* Numbers as text, for files of millions of them. */
#pragma once

#include "base/text.h"

/* What number_exact() gives, ten times as fast for numbers of everyday size. Returns the length. */
size_t digits_write(double value, NumberText *text);
