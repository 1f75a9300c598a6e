#include "tool/views/amounts.h"

#include <stdio.h>
#include <string.h>

enum unit { UNIT_NS, UNIT_US, UNIT_MS, UNIT_S };

/* A large tree has millions of these, and printf would take most of its time. */
struct number_text number_decimal(int64_t value, int decimals, bool in_groups)
{
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    struct number_text number;
    char *end = number.text + sizeof number.text, *start = end;

    *--start = '\0';
    for (; decimals > 1 && rest % 10 == 0; decimals--)
        rest /= 10;
    for (int place = -decimals; place <= 0 || rest; place++, rest /= 10) {
        if (place == 0 && decimals)
            *--start = '.';
        if (place > 0 && place % 3 == 0 && in_groups)
            *--start = ',';
        *--start = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--start = '-';
    memmove(number.text, start, (size_t)(end - start));
    return number;
}

struct number_text number_count(uint64_t count)
{
    return number_decimal((int64_t)count, 0, true);
}

/* Three digits, in the greatest unit that leaves one of them before the point, or else in the
 * `finest`. */
static struct number_text in_best_unit(uint64_t ns, enum unit finest)
{
    static const char *const names[] = {"ns", "us", "ms", "s"};
    enum unit unit = UNIT_NS;
    double value = (double)ns;
    struct number_text number;

    for (; unit < finest || (unit < UNIT_S && value >= 999.5); unit++)
        value /= 1000;
    snprintf(number.text, sizeof number.text, "%.*f %s",
             ns && unit != UNIT_NS ? (value < 99.95) + (value < 9.995) : 0, value, names[unit]);
    return number;
}

struct number_text number_duration(uint64_t ns)
{
    return in_best_unit(ns, UNIT_MS);
}

struct number_text number_fine_duration(uint64_t ns)
{
    return in_best_unit(ns, UNIT_NS);
}
