/* Numbers as text, for code that may not call printf. */
#ifndef SONDE_BASE_DECIMAL_H
#define SONDE_BASE_DECIMAL_H

#include <stdint.h>

enum { DECIMAL_BYTES = 21 };

/* Writes the digits and a NUL; returns where the NUL is. */
static inline char *decimal_put(char *text, uint64_t number)
{
    char *end = text + 1;

    for (uint64_t rest = number; rest >= 10; rest /= 10)
        end++;
    *end = '\0';
    for (char *digit = end; digit > text; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

/* The number that `text` starts with, or 0. */
static inline uint64_t decimal_get(const char *text)
{
    uint64_t number = 0;

    for (; *text >= '0' && *text <= '9'; text++)
        number = 10 * number + (uint64_t)(*text - '0');
    return number;
}

/* The one after the first space. */
static inline uint64_t decimal_second(const char *text)
{
    while (*text && *text++ != ' ')
        continue;
    return decimal_get(text);
}

#endif
