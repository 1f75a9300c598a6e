#include "tool/gprofng/collect.h"

#include "common/base/alloc.h"
#include "common/base/exit_status.h"
#include "common/base/plain.h"
#include "tool/gprofng/experiment.h"
#include "tool/launch/job.h"
#include "tool/launch/parts.h"
#include "tool/result/target.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct collection {
    const struct collect_request *request;
    struct raw_rank rank;
    struct arena text;
    const char *folder;
    bool is_new;
};

static char *path_of(struct collection *collection, const char *file)
{
    return arena_format(&collection->text, "%s/%s", collection->folder, file);
}

static bool holds(struct collection *collection, const char *file)
{
    return access(path_of(collection, file), F_OK) == 0;
}

/* Whether it is a directory with no more than a killed run leaves. Other ranks may already be
 * writing in a job's, so there it is enough that no experiment is in it. */
static bool is_vacant(struct collection *collection)
{
    DIR *folder = opendir(collection->folder);
    bool has_files = false;

    if (!folder)
        return false;
    for (const struct dirent *entry; !has_files && (entry = readdir(folder));)
        has_files = strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
                    fnmatch(PARTS_PATTERN, entry->d_name, 0) != 0;
    closedir(folder);
    return collection->rank.size
               ? !holds(collection, EXPERIMENT_RESULT) && !holds(collection, EXPERIMENT_FOREIGN)
               : !has_files;
}

static int explain_refusal(struct collection *collection, struct error *error)
{
    const char *cause = "is not an experiment, so it is left alone";

    if (!collection->request->overwrites)
        cause = "already exists; -O overwrites an experiment";
    else if (holds(collection, EXPERIMENT_FOREIGN))
        cause = "was recorded by gprofng itself, so it is left alone; remove or rename it";
    return error_set(error, "'%s' %s", collection->folder, cause);
}

static int claim_folder(struct collection *collection, struct error *error)
{
    const struct collect_request *request = collection->request;

    for (unsigned number = 1;; number++) {
        collection->folder = request->experiment
                                 ? request->experiment
                                 : arena_format(&collection->text, "test.%u.er", number);
        collection->is_new = mkdir(collection->folder, 0777) == 0;
        if (collection->is_new)
            return 0;
        if (errno != EEXIST)
            return error_set(error, "cannot create '%s': %s", collection->folder, strerror(errno));
        if (request->overwrites && holds(collection, EXPERIMENT_RESULT))
            return 0;
        if ((request->overwrites || collection->rank.size) && is_vacant(collection))
            return 0;
        if (request->experiment)
            return explain_refusal(collection, error);
    }
}

/* Unbuffered, to come before the program's output. */
static void tell(int descriptor, const char *line)
{
    char *plain = plain_copy(line, strlen(line));

    dprintf(descriptor, "%s\n", plain);
    free(plain);
}

/* They are free text, and only ever written into an experiment. */
static bool is_labels(const struct old_file *file)
{
    (void)file;
    return true;
}

static const struct file_kind labels_kind = {"an experiment's labels", is_labels};

static int print_labels(void *context, FILE *out, struct error *error)
{
    const struct collection *collection = context;

    (void)error;
    VEC_EACH(label, &collection->request->labels)
        fprintf(out, "%s\n", *label);
    return 0;
}

/* Once the new result is in place. */
static int finish(struct collection *collection, bool has_succeeded, struct error *error)
{
    if (has_succeeded)
        unlink(path_of(collection, EXPERIMENT_EARLIER));
    else if (holds(collection, EXPERIMENT_EARLIER))
        tell(STDERR_FILENO, arena_format(&collection->text,
                                         "sonde: the program failed, so the earlier result is "
                                         "kept as %s",
                                         path_of(collection, EXPERIMENT_EARLIER)));
    if (collection->request->labels.count)
        return target_print(
            &(struct output){.path = path_of(collection, EXPERIMENT_LABELS), .kind = &labels_kind},
            print_labels, collection, error);
    unlink(path_of(collection, EXPERIMENT_LABELS));
    return 0;
}

static int record(struct collection *collection, int *wait_status, struct error *error)
{
    struct record_options options = collection->request->options;
    bool is_first = !collection->rank.number;
    struct recording recording;

    options.output = path_of(collection, EXPERIMENT_RESULT);
    options.events = collection->request->events.items;
    /* After several failures in a row, the one that is kept is still that before the first. */
    bool has_linked =
        is_first && link(options.output, path_of(collection, EXPERIMENT_EARLIER)) == 0;
    if (is_first)
        tell(STDOUT_FILENO, arena_format(&collection->text,
                                         "Creating experiment directory %s (Process ID: %d) ...",
                                         collection->folder, getpid()));
    int status = record_run(&options, &recording, error);
    *wait_status = recording.wait_status;
    recording_free(&recording);

    if (status && has_linked)
        unlink(path_of(collection, EXPERIMENT_EARLIER));
    if (status && collection->is_new && !collection->rank.size)
        rmdir(collection->folder);
    if (!status && is_first && finish(collection, *wait_status == 0, error))
        return STATUS_WRAPPER_FAILED;
    return status;
}

int gprofng_collect(const struct collect_request *request, int *wait_status, struct error *error)
{
    struct collection collection = {.request = request, .rank = job_own_rank()};

    if (!collection.rank.number)
        VEC_EACH(remark, &request->remarks)
            tell(STDERR_FILENO, arena_format(&collection.text, "sonde: %s", *remark));
    int status =
        claim_folder(&collection, error) ? STATUS_FAILED : record(&collection, wait_status, error);
    arena_free(&collection.text);
    return status;
}
