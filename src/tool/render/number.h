/* Cells as text, the same in every locale. */
#ifndef SONDE_RENDER_NUMBER_H
#define SONDE_RENDER_NUMBER_H

#include "tool/views/amounts.h"
#include "tool/views/table.h"

/* For programs: a number cell that is not absent, with times exact to the nanosecond. */
struct number_text number_exact(enum column_type type, union cell cell);
/* For people: the same, rounded. */
struct number_text number_rounded(enum column_type type, union cell cell);
/* "512 B", "1.23 MB", in powers of 1000 */
struct number_text number_bytes(uint64_t bytes);

#endif
