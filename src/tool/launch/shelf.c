#include "tool/launch/shelf.h"

#include "common/base/alloc.h"
#include "common/base/file_copy.h"
#include "common/base/hash.h"
#include "tool/ingest/symbols/elf_file.h"
#include "tool/ingest/symbols/source_list.h"
#include "tool/launch/clock.h"
#include "tool/launch/loaded_file.h"

#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    /* Copying such a file takes a few milliseconds. */
    SMALL_BYTES = 8 << 20,
    /* A process may have to wait for this much: about a tenth of a second. */
    MOST_URGENT_BYTES = 128 << 20,
    /* Files that still exist are copied up to this much, and this much more each second: about a
     * hundredth of one core's time. */
    FIRST_BYTES = 32 << 20,
    BYTES_PER_S = 10 << 20,
    MOST_BYTES = 1 << 30,
    /* Copies may take one part in this many of a disk's free space, and so may deleted files. */
    DISK_SHARE = 8,
    STEP_BYTES = 4 << 20,
    MOST_HELD = 4096,
    /* Sources get this much CPU time, and a hundredth of the run's time more. */
    FIRST_LISTING_NS = 10000000,
    LISTING_SHARE = 100,
    MOST_URGENT_LISTING_NS = 2000000,
    LONGEST_SOURCE = 1 << 20,
};

void shelf_init(struct shelf *shelf, const struct raw_folder *folder, const char *program,
                const _Atomic bool *must_stop)
{
    const char *const places[SHELF_DEVICES] = {"/", "/usr", ".", folder->path, program};
    struct rlimit limit = {0};
    struct stat status;

    *shelf = (struct shelf){.folder = folder, .must_stop = must_stop};
    for (int i = 0; i < SHELF_DEVICES; i++)
        shelf->devices[i] = stat(places[i], &status) == 0 ? status.st_dev : 0;
    stat(program, &shelf->program);
    getrlimit(RLIMIT_NOFILE, &limit);
    /* The rest is for ingest. */
    shelf->most_held = limit.rlim_cur / 2 < MOST_HELD ? limit.rlim_cur / 2 : MOST_HELD;
}

static bool is_unchanged(const struct kept_file *kept, struct stat *status)
{
    return fstat(kept->file, status) == 0 && (uint64_t)status->st_size == kept->size &&
           regular_file_mtime_ns(status) == kept->mtime_ns;
}

/* Of the file's disk. There is no end to it where no file can take space from another: in a memfd,
 * or on a read-only disk. */
static uint64_t free_bytes(int file)
{
    struct statfs disk;

    if (fstatfs(file, &disk) != 0)
        return 0;
    return !disk.f_blocks || (disk.f_flags & ST_RDONLY)
               ? INT64_MAX
               : (uint64_t)disk.f_bavail * (uint64_t)disk.f_bsize;
}

static uint64_t disk_bytes(const struct stat *status)
{
    return (uint64_t)status->st_blocks * S_BLKSIZE;
}

/* The job and the samples come first. */
static bool has_room_for(const struct shelf *shelf, uint64_t size)
{
    uint64_t total = shelf->copied_bytes + size;

    return total <= MOST_BYTES &&
           total <= (free_bytes(shelf->folder->copies) + shelf->copied_bytes) / DISK_SHARE;
}

static bool copy_contents(const struct shelf *shelf, const struct kept_file *kept, uint64_t offset)
{
    struct stat status;

    for (uint64_t done = 0; done < kept->size; done += STEP_BYTES) {
        uint64_t step = kept->size - done < STEP_BYTES ? kept->size - done : STEP_BYTES;

        if ((kept->size > SMALL_BYTES && *shelf->must_stop) ||
            !file_copy(kept->file, done, shelf->folder->copies, offset + done, step))
            return false;
    }
    return is_unchanged(kept, &status);
}

/* Returns the offset of the contents, or 0. */
static uint64_t make_copy(struct shelf *shelf, const struct kept_file *kept)
{
    uint64_t end = shelf->copied_bytes, offset = kept_copy_contents_at(end, kept);

    /* What a failed copy has left goes first. */
    if (!has_room_for(shelf, kept->size) || ftruncate(shelf->folder->copies, (off_t)end) != 0 ||
        !copy_contents(shelf, kept, offset) || !kept_copy_commit(shelf->folder->copies, end, kept))
        return 0;
    shelf->copied_bytes = offset + kept->size;
    return offset;
}

/* The ranks of a job would all copy the same files to one disk. */
static bool can_afford(const struct shelf *shelf, uint64_t size)
{
    const struct raw_run *run = shelf->folder->run;
    double elapsed_s = (double)(clock_now_ns(CLOCK_MONOTONIC) - run->start_ns) * 1e-9;

    return !run->rank.size &&
           (double)(shelf->copied_bytes + size) <= FIRST_BYTES + elapsed_s * BYTES_PER_S;
}

static bool is_program(const struct shelf *shelf, const struct stat *status)
{
    return status->st_dev == shelf->program.st_dev && status->st_ino == shelf->program.st_ino;
}

/* An open file keeps the job from unmounting its file system, and on NFS from removing its folder.
 * The program's own file is in use until the run ends anyway. */
static bool may_hold(const struct shelf *shelf, int file, const struct stat *status)
{
    struct statfs disk;

    if (shelf->held.all.count >= shelf->most_held || fstatfs(file, &disk) != 0)
        return false;
    bool is_memfd = status->st_nlink == 0 && disk.f_type == TMPFS_MAGIC && !disk.f_blocks;
    bool is_in_use = is_memfd;

    for (int i = 0; i < SHELF_DEVICES; i++)
        is_in_use |= status->st_dev == shelf->devices[i];
    return is_program(shelf, status) || (is_in_use && disk.f_type != NFS_SUPER_MAGIC);
}

/* The job may delete such a file and need its space before the shelf notices. */
static bool crowds_its_disk(const struct shelf *shelf, const struct kept_file *kept,
                            const struct stat *status)
{
    return !is_program(shelf, status) && !is_packaged_path(kept->path) &&
           disk_bytes(status) > free_bytes(kept->file) / 2;
}

static bool is_worth_copying(const struct shelf *shelf, const struct kept_file *kept,
                             const struct stat *status)
{
    if (status->st_nlink == 0)
        return true;
    return !is_packaged_path(kept->path) && can_afford(shelf, kept->size) &&
           (kept->size <= SMALL_BYTES || is_fresh_file(status, shelf->folder->run->start_unix_ns));
}

static bool is_new(struct shelf *shelf, const struct kept_file *kept, const struct stat *status)
{
    uint64_t key = hash_add(hash_add(status->st_dev, status->st_ino), kept->mtime_ns);
    uint32_t fresh = (uint32_t)shelf->taken.count;

    key = hash_add(key, kept->unchanged_ns);
    key = hash_add(key, kept->build.id_size ? hash_bytes(kept->build.id, kept->build.id_size)
                                            : hash_bytes(kept->path, strlen(kept->path)));
    return map_intern(&shelf->taken, key, fresh) == fresh;
}

static struct kept_file describe(int file, const char *path, const struct stat *status)
{
    bool has_acl = fgetxattr(file, "system.posix_acl_access", NULL, 0) > 0;

    return (struct kept_file){.path = alloc_string(path),
                              .file = file,
                              .size = (uint64_t)status->st_size,
                              .mtime_ns = regular_file_mtime_ns(status),
                              .mode = has_acl ? status->st_mode & S_IRWXU : status->st_mode};
}

struct listing {
    struct shelf *shelf;
    uint64_t unchanged_ns;
};

static void keep_source(void *context, const char *path)
{
    const struct listing *listing = context;
    struct shelf *shelf = listing->shelf;
    struct stat status;

    if (is_packaged_path(path) || strncmp(path, "/usr/include/", strlen("/usr/include/")) == 0)
        return;
    int file = regular_file_open(path, &status);
    if (file < 0)
        return;
    struct kept_file kept = describe(file, path, &status);
    kept.unchanged_ns = listing->unchanged_ns;
    if (kept.size <= LONGEST_SOURCE && kept.mtime_ns <= kept.unchanged_ns &&
        can_afford(shelf, kept.size) && is_new(shelf, &kept, &status))
        make_copy(shelf, &kept);
    free(kept.path);
    close(file);
}

/* False if that would take too much time just now. */
static bool keep_sources(struct shelf *shelf, const struct unlisted *object)
{
    uint64_t elapsed_ns = clock_now_ns(CLOCK_MONOTONIC) - shelf->folder->run->start_ns;
    uint64_t start_ns = clock_now_ns(CLOCK_THREAD_CPUTIME_ID);

    if (shelf->listing_ns + object->cost_ns > FIRST_LISTING_NS + elapsed_ns / LISTING_SHARE)
        return false;
    int file = kept_file_open(&object->copy);
    if (file >= 0) {
        /* One copy serves all objects that were built before the run. */
        uint64_t built_ns = object->copy.mtime_ns, run_ns = shelf->folder->run->start_unix_ns;
        source_list_visit(file, keep_source,
                          &(struct listing){shelf, built_ns > run_ns ? built_ns : run_ns});
        close(file);
    }
    shelf->listing_ns += clock_now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    return true;
}

static bool copy_object(struct shelf *shelf, const struct kept_file *kept)
{
    struct unlisted object = {{.file = shelf->folder->copies,
                               .offset = make_copy(shelf, kept),
                               .size = kept->size,
                               .mtime_ns = kept->mtime_ns},
                              0};

    if (object.copy.offset && shelf->keeps_sources)
        object.cost_ns = source_list_cost(kept->file);
    if (object.cost_ns &&
        (object.cost_ns > MOST_URGENT_LISTING_NS || !keep_sources(shelf, &object)))
        VEC_PUSH(&shelf->unlisted, object);
    return object.copy.offset != 0;
}

static void let_go(struct shelf *shelf, struct kept_file *kept)
{
    close(kept->file);
    free(kept->path);
    *kept = shelf->held.all.items[--shelf->held.all.count];
}

/* A deleted file takes up its disk for as long as it is held. */
static void release_deleted(struct shelf *shelf)
{
    uint64_t deleted_bytes = 0;

    shelf->unchecked_bytes = 0;
    for (size_t i = shelf->held.all.count; i-- > 0;) {
        struct kept_file *kept = &shelf->held.all.items[i];
        struct stat status;

        if (fstat(kept->file, &status) != 0 || status.st_nlink > 0)
            continue;
        uint64_t total = deleted_bytes + disk_bytes(&status);
        if (total <= 4ULL * MOST_BYTES && total <= free_bytes(kept->file) / DISK_SHARE) {
            deleted_bytes = total;
            continue;
        }
        if (!copy_object(shelf, kept) && is_program(shelf, &status))
            continue; /* its space is not free while it runs */
        let_go(shelf, kept);
    }
}

void shelf_take(struct shelf *shelf, const struct raw_request *request)
{
    struct stat status;
    int file = loaded_file_open(request, &status);

    if (file < 0)
        return;
    struct kept_file kept = describe(file, request->path, &status);
    kept.build = request->build;
    bool is_wanted = is_new(shelf, &kept, &status);
    bool holds = may_hold(shelf, file, &status) && !crowds_its_disk(shelf, &kept, &status);
    /* Nothing can write to the program while it runs. */
    bool is_urgent = kept.size <= MOST_URGENT_BYTES && !is_program(shelf, &status) &&
                     is_fresh_file(&status, shelf->folder->run->start_unix_ns);

    if (is_wanted && (is_urgent || !holds) && is_worth_copying(shelf, &kept, &status))
        is_wanted = !copy_object(shelf, &kept);
    if (is_wanted && holds) {
        VEC_PUSH(&shelf->held.all, kept);
        shelf->unchecked_bytes += disk_bytes(&status);
        if (shelf->unchecked_bytes > free_bytes(file) / DISK_SHARE)
            release_deleted(shelf);
        return;
    }
    close(kept.file);
    free(kept.path);
}

void shelf_review(struct shelf *shelf)
{
    const struct raw_keeper *shared = &shelf->folder->run->keeper;

    release_deleted(shelf);
    for (size_t i = shelf->held.all.count; i-- > 0 && !shared->requests && !*shelf->must_stop;) {
        struct kept_file *kept = &shelf->held.all.items[i];
        struct stat status;

        if (!is_unchanged(kept, &status) ||
            (is_worth_copying(shelf, kept, &status) && copy_object(shelf, kept)))
            let_go(shelf, kept);
    }
    for (size_t i = shelf->unlisted.count; i-- > 0 && !shared->requests && !*shelf->must_stop;)
        if (keep_sources(shelf, &shelf->unlisted.items[i]))
            shelf->unlisted.items[i] = shelf->unlisted.items[--shelf->unlisted.count];
}

void shelf_close(struct shelf *shelf, struct kept_files *held)
{
    struct stat status;

    for (size_t i = shelf->held.all.count; i-- > 0;)
        if (!is_unchanged(&shelf->held.all.items[i], &status))
            let_go(shelf, &shelf->held.all.items[i]);
    *held = shelf->held;
    map_free(&shelf->taken);
    VEC_FREE(&shelf->unlisted);
}
