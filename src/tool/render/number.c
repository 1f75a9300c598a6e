#include "tool/render/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NS_DECIMALS = 9, PERCENT_DECIMALS = 4 };
enum unit { UNIT_NS, UNIT_US, UNIT_MS, UNIT_S };

/* `value` over ten to the `decimals`, with one decimal at least if it may have any. A large tree
 * has millions of these, and printf would take most of its time. */
static struct number_text decimal(int64_t value, int decimals, bool in_groups)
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
    return decimal((int64_t)count, 0, true);
}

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
        return decimal(cell.whole, NS_DECIMALS, false);
    case COLUMN_PERCENT:
        return decimal(llround(cell.real * 1e4), PERCENT_DECIMALS, false);
    case COLUMN_REAL:
        snprintf(number.text, sizeof number.text, "%.15g", cell.real);
        return number;
    case COLUMN_NUMERAL:
        snprintf(number.text, sizeof number.text, "%s", cell.text);
        return number;
    default:
        return decimal(cell.whole, 0, false);
    }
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
        return in_best_unit((uint64_t)cell.whole, UNIT_NS);
    case COLUMN_PERCENT:
        snprintf(number.text, sizeof number.text, "%.1f%%", cell.real);
        return number;
    case COLUMN_REAL:
        snprintf(number.text, sizeof number.text, "%.4g", cell.real);
        return number;
    case COLUMN_NUMERAL:
        if (!strpbrk(cell.text, ".e"))
            return decimal(strtoll(cell.text, NULL, 10), 0, true);
        snprintf(number.text, sizeof number.text, "%.7g", strtod(cell.text, NULL));
        return number;
    default:
        return decimal(cell.whole, 0, type == COLUMN_COUNT);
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

struct number_text number_duration(uint64_t ns)
{
    return in_best_unit(ns, UNIT_MS);
}
