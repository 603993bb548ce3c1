/* Text without its last lines, for footer=. */
#pragma once

#include "base/text.h"
#include "data/read/source.h"

/* Blank lines at the very end do not count. At the end, it adds a note that names the lines. */
Source *footer_open(Source *inner, size_t lines, Strings *notes);
