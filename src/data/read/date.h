/* Cells as dates: days since 1970, whatever the machine's time zone. */
#pragma once

#include "base/error.h"

/* Dates that start with the year or name their month always read. `format` says how to read the
 * others: "dmy", "mdy", "ymd", or "" for not at all. It may also be "excel", "unix" or a strptime
 * pattern. A time with an offset or a zone becomes UTC. */
bool date_read(const char *text, const char *format, double *days);

/* Whether the text could only be meant as a date. 10.11.12 and 20240131 read under a format, but
 * are no evidence of one. */
bool date_is_evident(const char *text);

bool date_check_format(const char *format, Error *error);
