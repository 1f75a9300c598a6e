#include "common/stream/writer.h"

#include "common/base/decimal.h"
#include "common/base/syscall.h"
#include "common/stream/run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { FIRST_SEGMENT_BYTES = 256 * 1024 };

static uint64_t segment_start(unsigned index)
{
    return ((1ULL << index) - 1) * FIRST_SEGMENT_BYTES;
}

static unsigned segment_of(uint64_t offset)
{
    return 63 - (unsigned)__builtin_clzll(offset / FIRST_SEGMENT_BYTES + 1);
}

/* A segment's mapping reaches one page into the next, from which that one is then mapped. */
static size_t mapping_size(unsigned index)
{
    return ((size_t)FIRST_SEGMENT_BYTES << index) + PAGE_BYTES;
}

static char *map_segment(struct stream *stream, unsigned index)
{
    char *base = atomic_load(&stream->segments[index]);

    if (base)
        return base;
    char *before = map_segment(stream, index - 1);
    if (!before)
        return NULL;
    /* With an old size of 0, mremap maps the same file again and needs no descriptor. */
    char *overlap = before + mapping_size(index - 1) - PAGE_BYTES;
    char *fresh = mapped_or_null(SYSCALL(mremap, overlap, 0, mapping_size(index), MREMAP_MAYMOVE));
    if (!fresh || atomic_compare_exchange_strong(&stream->segments[index], &base, fresh))
        return fresh;
    SYSCALL(munmap, fresh, mapping_size(index));
    return base;
}

/* Gets disk space for unused memory. Writing there on a full disk would raise SIGBUS. */
static bool back_with_disk(char *start, size_t size)
{
    char *page = start - (uintptr_t)start % PAGE_BYTES;
    long result = SYSCALL(madvise, page, start + size - page, MADV_POPULATE_WRITE);

    if (result != -EINVAL)
        return result == 0;
    /* Before Linux 5.14: the kernel writes to each page, and gives EFAULT if it cannot. */
    for (; page < start + size; page += PAGE_BYTES) {
        char *spot = page < start ? start : page;
        if (SYSCALL(clock_getres, CLOCK_MONOTONIC, spot) != 0)
            return false;
        memset(spot, 0, sizeof(struct timespec));
    }
    return true;
}

/* Growing a file past RLIMIT_FSIZE would raise SIGXFSZ. */
static uint64_t allowed_size(uint64_t cap)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    SYSCALL(getrlimit, RLIMIT_FSIZE, &limit);
    cap = cap < limit.rlim_cur ? cap : limit.rlim_cur;
    cap = cap < segment_start(STREAM_SEGMENTS) ? cap : segment_start(STREAM_SEGMENTS);
    return cap - cap % PAGE_BYTES;
}

static long map_new_file(const char *path, uint64_t size)
{
    long file = SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (file < 0)
        return file;
    SYSCALL(fchmod, file, 0600); /* whatever the program's umask is */
    long result = SYSCALL(ftruncate, file, size);
    if (result == 0)
        result = SYSCALL(mmap, NULL, mapping_size(0), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    SYSCALL(close, file);
    return result;
}

int stream_create(struct stream *stream, const char *folder, uint32_t number, uint64_t cap)
{
    char path[RAW_PATH_BYTES + 32];
    uint64_t size = allowed_size(cap);

    if (strlen(folder) >= RAW_PATH_BYTES)
        return -ENAMETOOLONG;
    if (size == 0)
        return -EFBIG;
    stpcpy(decimal_put(stpcpy(stpcpy(path, folder), "/"), number), ".raw");
    long mapped = map_new_file(path, size);
    char *base = mapped_or_null(mapped);
    /* Else the first touch reads ahead, filling the cache with the file's zeros. */
    if (base)
        SYSCALL(madvise, base, mapping_size(0), MADV_RANDOM);
    if (base && !back_with_disk(base, RAW_HEADER_BYTES)) {
        SYSCALL(munmap, base, mapping_size(0));
        mapped = -ENOSPC;
    }
    if (mapped < 0) {
        SYSCALL(unlinkat, AT_FDCWD, path, 0);
        return (int)mapped;
    }
    *stream = (struct stream){.header = (void *)base, .size = size};
    stream->segments[0] = base;
    stream->header->version = RAW_VERSION;
    stream->header->claimed = RAW_HEADER_BYTES;
    stream->header->magic = RAW_STREAM_MAGIC;
    return 0;
}

/* The offset of `size` fresh bytes within one segment, or 0. */
static uint64_t claim_range(struct stream *stream, size_t size)
{
    uint64_t claimed = atomic_load(&stream->header->claimed);
    uint64_t start;

    do {
        start = claimed;
        while (start < stream->size && segment_of(start) != segment_of(start + size - 1))
            start = segment_start(segment_of(start) + 1);
        if (start + size > stream->size)
            return 0;
    } while (!atomic_compare_exchange_weak(&stream->header->claimed, &claimed, start + size));
    return start;
}

struct raw_chunk *stream_claim(struct stream *stream, enum raw_chunk_kind kind, size_t bytes)
{
    size_t size = (sizeof(struct raw_chunk) + bytes + RAW_GRANULE - 1) / RAW_GRANULE * RAW_GRANULE;
    uint64_t start = size <= RAW_CHUNK_MOST ? claim_range(stream, size) : 0;
    char *segment = start ? map_segment(stream, segment_of(start)) : NULL;

    if (!start)
        return NULL;
    char *memory = segment ? segment + (start - segment_start(segment_of(start))) : NULL;
    uint64_t last_page = (start + size - 1) / PAGE_BYTES;
    bool is_backed = start / PAGE_BYTES == last_page && last_page == stream->backed_page;
    if (!memory || !(is_backed || back_with_disk(memory, size))) {
        /* Given back if it is still the last, so that a full disk does not use up the cap. */
        atomic_compare_exchange_strong(&stream->header->claimed, &(uint64_t){start + size}, start);
        return NULL;
    }
    stream->backed_page = last_page;

    struct raw_chunk *chunk = (void *)memory;
    chunk->kind = kind;
    chunk->size = (uint32_t)size;
    atomic_store_explicit(&chunk->used, sizeof *chunk, memory_order_relaxed);
    atomic_store_explicit(&chunk->tag, RAW_CHUNK_TAG, memory_order_release);
    return chunk;
}

bool stream_define_object(struct stream *stream, const struct raw_object *object, const char *path,
                          const void *image)
{
    size_t path_size = strlen(path) + 1;
    size_t size = raw_record_size(sizeof *object + path_size + object->image_size);
    struct raw_chunk *chunk = stream_claim(stream, RAW_CHUNK_DEFINITIONS, size);

    if (!chunk)
        return false;
    struct raw_object *record = (void *)(chunk + 1);
    *record = *object;
    record->head = (struct raw_record){.type = RAW_OBJECT, .size = (uint32_t)size};
    record->path_size = (uint16_t)path_size;
    memcpy(record->bytes, path, path_size);
    if (image)
        memcpy(record->bytes + path_size, image, object->image_size);
    atomic_store_explicit(&chunk->used, sizeof *chunk + size, memory_order_release);
    return true;
}
