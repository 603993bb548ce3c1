/* Messages about the members of an archive or the sheets of a workbook. */
#pragma once

#include "base/text.h"

/* "'a', 'b' and 9 more". The caller frees it. */
char *choices_list(const Strings *names);
