#include "tool/rocprof/figures.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SIGNIFICANT_DIGITS = 12, MOST_DECIMALS = 22 };

/* All exact. */
static const double powers[MOST_DECIMALS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static char *put_scaled(char *text, uint64_t scaled, int decimals)
{
    char digits[FIGURE_BYTES], *first = digits + sizeof digits;

    for (int place = 0; scaled || place <= decimals; place++, scaled /= 10) {
        if (place == decimals && decimals)
            *--first = '.';
        *--first = (char)('0' + scaled % 10);
    }
    text = mempcpy(text, first, (size_t)(digits + sizeof digits - first));
    *text = '\0';
    return text;
}

static char *put_unusual(char *text, double value)
{
    return text + snprintf(text, FIGURE_BYTES, "%.15g", value);
}

char *figure_put_fixed(char *text, double value, int decimals)
{
    if (value == 0 && decimals == 6)
        return stpcpy(text, "0.000000");
    if (!(value >= 0 && value < powers[SIGNIFICANT_DIGITS]))
        return put_unusual(text, value);
    return put_scaled(text, (uint64_t)llrint(value * powers[decimals]), decimals);
}

char *figure_put_general(char *text, double value)
{
    int decimals = 0;

    if (value == 0)
        return stpcpy(text, "0");
    while (decimals <= MOST_DECIMALS && value * powers[decimals] < powers[SIGNIFICANT_DIGITS - 1])
        decimals++;
    if (decimals > MOST_DECIMALS || !(value < powers[18]))
        return put_unusual(text, value);
    uint64_t scaled = (uint64_t)llrint(value * powers[decimals]);
    for (; decimals && scaled % 10 == 0; decimals--)
        scaled /= 10;
    return put_scaled(text, scaled, decimals);
}
