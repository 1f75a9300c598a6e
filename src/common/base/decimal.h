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

#endif
