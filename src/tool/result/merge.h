/* Makes one profile of several: the ranks of a job, or runs of one program. Parts are added one
 * at a time, so memory holds only the whole and one of them. */
#ifndef SONDE_RESULT_MERGE_H
#define SONDE_RESULT_MERGE_H

#include "common/base/error.h"
#include "tool/result/profile.h"

struct merge;

/* `whole` is empty, and is not to be read before merge_finish. */
struct merge *merge_begin(struct profile *whole);

/* Refuses a part that repeats or does not fit the earlier ones; the merge can then only be
 * finished. `name` is for messages. */
int merge_add(struct merge *merge, const struct profile *part, const char *name,
              struct error *error);
int merge_add_file(struct merge *merge, const char *path, struct error *error);

/* Puts all moments on one clock, and the ranks in order. Frees the merge. */
void merge_finish(struct merge *merge);

#endif
