/* A workbook keeps dates and times as numbers of days, which only a cell's style tells apart. */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef enum : uint8_t { STYLE_NUMBER, STYLE_DATE, STYLE_TIME } CellStyle;

/* By the number of a built-in format, and by a format's code, such as d-mmm-yy. */
CellStyle cell_style_of_id(unsigned long id);
CellStyle cell_style_of_code(const char *code);

/* The value as a text file would have it. Days count from 1900, or else from 1904. */
NumberText cell_style_format(CellStyle style, double value, bool from_1904);
