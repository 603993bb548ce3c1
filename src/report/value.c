#include "report/report.h"

#include <math.h>

Value value_null(void)
{
    return (Value){.kind = VALUE_NULL};
}

Value value_bool(bool truth)
{
    return (Value){.kind = VALUE_BOOL, .number = truth};
}

Value value_integer(size_t count)
{
    /* Past 2^53 a double is no exact count, and may not fit an integer again. */
    const double number = (double)count;
    return (Value){.kind = number < 0x1p53 ? VALUE_INTEGER : VALUE_NUMBER, .number = number};
}

Value value_number(double number)
{
    return (Value){.kind = VALUE_NUMBER, .number = number};
}

Value value_text(const char *text)
{
    return text ? (Value){.kind = VALUE_TEXT, .text = text} : value_null();
}

Value value_numbers(const double *numbers, size_t count)
{
    if (!numbers && count > 0) {
        return value_null();
    }
    return (Value){.kind = VALUE_NUMBERS, .numbers = numbers, .count = count};
}

bool value_is_null(const Value *value)
{
    return value->kind == VALUE_NULL || (value->kind == VALUE_NUMBER && !isfinite(value->number));
}
