#include "runtime/core/keep.h"

#include "common/base/hash.h"
#include "common/base/syscall.h"
#include "common/stream/kept_record.h"
#include "runtime/core/clock.h"
#include "runtime/core/recording.h"
#include "runtime/unwind/startup.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>

enum { WAIT_SLICE_NS = 20000000, MOST_WAIT_NS = 1000000000 };

static uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

/* Their frames are never named. */
static bool is_sondes_own(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash && strncmp(slash, "/libsonde", strlen("/libsonde")) == 0;
}

static void send_request(const struct code_object *object)
{
    struct image *image = recording.image;
    struct raw_run *run = recording.run;
    size_t size = sizeof(struct raw_request) + strlen(object->path) + 1;
    struct raw_chunk *chunk = stream_claim(&image->stream, RAW_CHUNK_REQUEST, size);

    if (!chunk)
        return;
    struct raw_request *request = (void *)(chunk + 1);
    request->build = (struct raw_build){object->file_size, object->file_mtime_ns,
                                        .id_size = object->build_id_size};
    memcpy(request->build.id, object->build_id, sizeof request->build.id);
    request->pid = image->pid;
    strcpy(request->path, object->path);
    uint64_t offset = stream_offset_of(&image->stream, request), earlier = run->keeper.requests;
    do
        request->earlier = earlier;
    while (!atomic_compare_exchange_weak(&run->keeper.requests, &earlier, offset));
    uint32_t number = ++run->keeper.asked;
    SYSCALL(futex, &run->keeper.asked, FUTEX_WAKE, 1);
    if (!is_packaged_path(object->path))
        image->awaited_request = number;
}

void keep_object(const struct code_object *object)
{
    if (object->image || is_sondes_own(object->path) || !recording.run->keeper.pid)
        return;
    uint64_t key = hash_add(hash_text(object->path), object->file_mtime_ns);

    key = hash_add(key, hash_bytes(object->build_id, object->build_id_size));
    if (raw_run_knows(recording.run, key))
        return;
    raw_run_learn(recording.run, key);
    send_request(object);
}

/* True if its file should be safe before the program goes on. Most objects that an exec loads were
 * loaded before, and that is seen without a system call to find their files. */
static bool keep_loaded(const struct link_map *map, const char *name)
{
    if (strcmp(name, "linux-vdso.so.1") == 0 || is_packaged_path(name) || is_sondes_own(name))
        return false;
    uint64_t digest = unwind_build_digest((uintptr_t)map->l_ld);
    uint64_t key = hash_add(hash_text(name), digest);

    if (digest && raw_run_knows(recording.run, key))
        return false;
    const struct code_object *object = unwind_object_anew((uintptr_t)map->l_ld);
    struct stat status = {0};

    if (!object)
        return false;
    keep_object(object);
    if (digest)
        raw_run_learn(recording.run, key);
    /* The program's own file can be reached for as long as it runs. */
    return map != startup.program && (SYSCALL(newfstatat, AT_FDCWD, object->path, &status) != 0 ||
                                      is_fresh_file(&status, recording.run->start_unix_ns));
}

void keep_startup_objects(void)
{
    bool must_wait = false;

    for (const struct link_map *map = startup.program; map; map = map->l_next) {
        const char *name = map == startup.program ? startup.program_name : map->l_name;

        must_wait |= keep_loaded(map, name);
    }
    if (must_wait)
        keep_await();
}

void keep_loaded_object(uintptr_t address)
{
    struct dl_find_object found;

    if (is_recording() && _dl_find_object((void *)address, &found) == 0 &&
        !startup_has(found.dlfo_link_map) &&
        keep_loaded(found.dlfo_link_map, found.dlfo_link_map->l_name))
        keep_await();
}

void keep_await(void)
{
    struct raw_keeper *keeper = &recording.run->keeper;
    uint32_t awaited = recording.image->awaited_request, answered;

    if (!awaited)
        return;
    uint64_t deadline_ns = clock_now() + MOST_WAIT_NS;
    while ((int32_t)((answered = keeper->answered) - awaited) < 0 && !keeper->is_absent) {
        long result = SYSCALL(futex, &keeper->answered, FUTEX_WAIT, answered,
                              &(struct timespec){.tv_nsec = WAIT_SLICE_NS});
        if (clock_now() > deadline_ns ||
            (result == -ETIMEDOUT && SYSCALL(kill, keeper->pid, 0) == -ESRCH))
            keeper->is_absent = true;
    }
}
