#include "tool/render/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NS_DECIMALS = 9, PERCENT_DECIMALS = 4 };

struct number_text number_exact(enum column_type type, union cell cell)
{
    struct number_text number;

    switch (type) {
    case COLUMN_FLAG:
        snprintf(number.text, sizeof number.text, "%s", cell.whole ? "true" : "false");
        return number;
    case COLUMN_SECONDS:
    case COLUMN_DURATION:
    case COLUMN_MOMENT:
        return number_decimal(cell.whole, NS_DECIMALS, false);
    case COLUMN_PERCENT:
        return number_decimal(llround(cell.real * 1e4), PERCENT_DECIMALS, false);
    case COLUMN_REAL:
        snprintf(number.text, sizeof number.text, "%.15g", cell.real);
        return number;
    case COLUMN_NUMERAL:
        snprintf(number.text, sizeof number.text, "%s", cell.text);
        return number;
    default:
        return number_decimal(cell.whole, 0, false);
    }
}

struct number_text number_rounded(enum column_type type, union cell cell)
{
    struct number_text number;

    switch (type) {
    case COLUMN_FLAG:
        snprintf(number.text, sizeof number.text, "%s", cell.whole ? "yes" : "");
        return number;
    case COLUMN_SECONDS:
    case COLUMN_MOMENT:
        snprintf(number.text, sizeof number.text, "%.3f", (double)cell.whole / 1e9);
        return number;
    case COLUMN_DURATION:
        return number_fine_duration((uint64_t)cell.whole);
    case COLUMN_PERCENT:
        snprintf(number.text, sizeof number.text, "%.1f%%", cell.real);
        return number;
    case COLUMN_REAL:
        snprintf(number.text, sizeof number.text, "%.4g", cell.real);
        return number;
    case COLUMN_NUMERAL:
        if (!strpbrk(cell.text, ".e"))
            return number_decimal(strtoll(cell.text, NULL, 10), 0, true);
        snprintf(number.text, sizeof number.text, "%.7g", strtod(cell.text, NULL));
        return number;
    default:
        return number_decimal(cell.whole, 0, type == COLUMN_COUNT);
    }
}

struct number_text number_bytes(uint64_t bytes)
{
    static const char *const names[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double value = (double)bytes;
    size_t unit = 0;
    struct number_text number;

    for (; value >= 999.5; unit++)
        value /= 1000;
    snprintf(number.text, sizeof number.text, "%.*f %s",
             unit ? (value < 99.95) + (value < 9.995) : 0, value, names[unit]);
    return number;
}
