/* A hash table that takes its memory from the kernel. It starts zeroed, but for `value_size`. */
#ifndef SONDE_MPI_TABLE_H
#define SONDE_MPI_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct table_key {
    uint64_t first, second; /* `first` is never 0 */
};

struct table {
    size_t value_size; /* a multiple of 8 */
    size_t count, capacity;
    char *slots;
};

/* A value stays where it is until the next put or removal. NULL if there is none. */
void *table_find(const struct table *table, struct table_key key);
/* The key's value, zeroed if it is new; NULL if memory has run out. */
void *table_put(struct table *table, struct table_key key);
void table_remove(struct table *table, void *value);
void table_clear(struct table *table);

#endif
