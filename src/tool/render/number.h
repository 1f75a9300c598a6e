/* Numbers as text, the same in every locale. */
#ifndef SONDE_RENDER_NUMBER_H
#define SONDE_RENDER_NUMBER_H

#include "tool/views/table.h"

/* Returned by value, so that a call can stand in an argument list: number_count(n).text */
struct number_text {
    char text[40];
};

/* For programs: a number cell that is not absent, with times exact to the nanosecond. */
struct number_text number_exact(enum column_type type, union cell cell);
/* For people: the same, rounded. */
struct number_text number_rounded(enum column_type type, union cell cell);
/* "1,234,567" */
struct number_text number_count(uint64_t count);
/* "512 B", "1.23 MB", in powers of 1000 */
struct number_text number_bytes(uint64_t bytes);
/* "1.23 s", "45.6 ms" */
struct number_text number_duration(uint64_t ns);

#endif
