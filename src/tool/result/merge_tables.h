/* Copies one profile's tables into another, as their descriptions in schema.c say. */
#ifndef SONDE_RESULT_MERGE_TABLES_H
#define SONDE_RESULT_MERGE_TABLES_H

#include "tool/result/profile.h"

struct table_merger;

/* `whole` is empty, and gains records only through the merger until that is freed. */
struct table_merger *table_merger_new(struct profile *whole);
/* Leaves out the tables that describe the whole run, and moves no moment. */
void table_merger_add(struct table_merger *merger, const struct profile *part);
/* Makes the moments of the part that was added `index`th later by `shift_ns`. */
void table_merger_shift(struct table_merger *merger, size_t index, uint64_t shift_ns);
void table_merger_free(struct table_merger *merger);

/* Replaces each index i in the vector at `offset` with `moved[i]`, wherever it is stored. */
void tables_renumber(struct profile *profile, size_t offset, const uint32_t *moved);

#endif
