/* A report as bytes, so that an evaluation outlives the process without being run again. Plots,
 * and lists as long as the rows, are left out. */
#pragma once

#include "base/archive.h"
#include "report/report.h"

void report_archive_write(Archive *archive, const Report *report);
Report *report_archive_read(Archive *archive); /* NULL if the archive is not sound */

/* archive_string() for writing a constant. */
void archive_put_string(Archive *archive, const char *string);
