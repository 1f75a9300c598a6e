/* The result file: a profile as one SQLite database. */
#ifndef SONDE_RESULT_RESULT_H
#define SONDE_RESULT_RESULT_H

#include "common/base/error.h"
#include "tool/result/profile.h"
#include "tool/result/target.h"

extern const struct file_kind result_kind;

/* Whether result_save could put a result at `path`. Leaves nothing behind. */
int result_check_target(const char *path, struct error *error);

/* Replaces an earlier result in one step or, on any failure, leaves it as it was. Only the
 * profile's audience can read the file. */
int result_save(const struct profile *profile, const char *path, struct error *error);

/* The same, but it replaces nothing: it then returns TARGET_TAKEN. */
int result_save_new(const struct profile *profile, const char *path, struct error *error);

/* Fills an empty profile, in which every index is then in range; on failure it stays empty. */
int result_load(const char *path, struct profile *profile, struct error *error);

/* The same with the timeline, which result_load does not even read. */
int result_load_whole(const char *path, struct profile *profile, struct error *error);

/* Shows `visit` each block of the timeline, holding one at a time. It must check the block's
 * thread, and returns false for a damaged block. Damage may also come to light only at the end. */
typedef bool timeline_visitor(void *context, const struct timeline_block *block);
int result_scan_timeline(const char *path, timeline_visitor *visit, void *context,
                         struct error *error);

/* The newest *.sonde file in `folder`, for the caller to free; NULL with `error` set if none. */
char *result_find_newest(const char *folder, struct error *error);

#endif
