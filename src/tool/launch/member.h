/* What sonde does as one rank of a job: it saves a part, and sees that the parts get merged. */
#ifndef SONDE_LAUNCH_MEMBER_H
#define SONDE_LAUNCH_MEMBER_H

#include "tool/launch/save.h"

struct member {
    struct raw_rank rank;
    char *folder; /* of the job's parts; NULL if this is no rank, or not one of several */
};

/* Before the program starts. `result_path` is absolute. */
int member_join(struct member *member, const char *result_path, bool is_fresh,
                const struct raw_folder *raw, struct error *error);
/* Instead of the next two, if the program could not be started. */
void member_withdraw(struct member *member);

/* As save_folder, but into the job's folder, and silently. */
int member_save(const struct member *member, const struct raw_folder *raw,
                const struct save_options *options, struct profile *profile, struct error *error);

/* Waits for as long as ending could harm the other ranks' work. Rank 0 waits for their parts, to
 * merge them and print the first screen. Call with signals held. */
int member_finish(const struct member *member, const struct profile *part, bool quiet,
                  struct error *error);

#endif
