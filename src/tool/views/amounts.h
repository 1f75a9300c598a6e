/* Counts and times as text, the same in every locale. */
#ifndef SONDE_VIEWS_AMOUNTS_H
#define SONDE_VIEWS_AMOUNTS_H

#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so that a call can stand in an argument list: number_count(n).text */
struct number_text {
    char text[40];
};

/* `value` over ten to the `decimals`, with one decimal at least if it may have any. */
struct number_text number_decimal(int64_t value, int decimals, bool in_groups);
/* "1,234,567" */
struct number_text number_count(uint64_t count);
/* "1.23 s", "45.6 ms" */
struct number_text number_duration(uint64_t ns);
/* The same, down to "789 ns". */
struct number_text number_fine_duration(uint64_t ns);

#endif
