/* sonde merge */
#include "tool/result/merge.h"
#include "common/base/alloc.h"
#include "tool/cli/messages.h"
#include "tool/cli/saving.h"
#include "tool/render/first_screen.h"
#include "tool/result/result.h"
#include "tool/result/target.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>

static int is_result(const struct dirent *entry)
{
    return fnmatch("*.sonde", entry->d_name, FNM_PERIOD) == 0;
}

/* Otherwise a second run of the same line would add the sum to its parts. */
static int add_file(struct merge *merge, const char *path, const char *output, struct error *error)
{
    if (target_is_file(output, path))
        return error_set(error, "cannot write %s: it is one of the results to merge", output);
    return merge_add_file(merge, path, error);
}

/* A folder stands for the results in it. */
static int add_operand(struct merge *merge, const char *path, const char *output,
                       struct error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_result, versionsort), status = 0;

    if (count < 0)
        return add_file(merge, path, output, error);
    if (count == 0)
        status = error_set(error, "no result (*.sonde) in %s", path);
    for (int i = 0; i < count; i++) {
        char *file = alloc_format("%s/%s", path, entries[i]->d_name);

        status = status ? status : add_file(merge, file, output, error);
        free(file);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static int merge_operands(char *const *paths, const char *output, struct profile *whole,
                          struct error *error)
{
    struct merge *merge = merge_begin(whole);
    int status = 0;

    for (; *paths && status == 0; paths++)
        status = add_operand(merge, *paths, output, error);
    merge_finish(merge);
    return status;
}

static int run(const struct invocation *invocation)
{
    const char *output = option_value(invocation, "output");
    struct profile whole = {0};
    struct error error;
    int status = 0;

    if (invocation->operand_count == 0 || !output)
        return command_usage_error(invocation, "%s; use 'sonde merge FILE... -o OUT'",
                                   output ? "nothing to merge" : "the result needs a name");
    if (saving_check_output(invocation))
        return STATUS_USAGE;
    if (result_check_target(output, &error) ||
        merge_operands(invocation->operands, output, &whole, &error) ||
        result_save(&whole, output, &error))
        status = command_fail(invocation, "%s", error.message);
    else if (!option_value(invocation, "quiet"))
        first_screen_print(stderr, &whole, output);
    profile_free(&whole);
    return status;
}

static const struct command_option options[] = {
    {"output", 'o', "OUT", "save the result here, replacing an earlier one",
     .subject = SUBJECT_FILE},
    QUIET_OPTION,
    {0},
};

static const struct term examples[] = {
    {"sonde merge before.sonde after.sonde -o both.sonde", "the sum of two runs"},
    {"sonde merge copied/*/sonde-job-*.parts -o job.sonde", "ranks that shared no folder"},
    {0},
};

const struct command command_merge = {
    .name = "merge",
    .summary = "make one result of a job's ranks, or of several runs",
    .operands = "FILE... -o OUT",
    .subject = SUBJECT_RESULT,
    .details = "A folder stands for the results in it. The inputs are left as they are. Under "
               "mpirun or srun, 'sonde record' merges by itself if the ranks share a folder.",
    .options = options,
    .examples = examples,
    .run = run,
};
