/* Sorts the hundreds of thousands of symbols or spans that a large library has. */
#ifndef SONDE_SYMBOLS_ADDRESS_SORT_H
#define SONDE_SYMBOLS_ADDRESS_SORT_H

#include <stddef.h>

/* Sorts items by the uint64_t at `offset` in each. Equal ones keep their order. */
void address_sort(void *items, size_t count, size_t item_size, size_t offset);

#endif
