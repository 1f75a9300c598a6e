#include "tool/result/program_frames.h"

#include "common/base/alloc.h"
#include "tool/result/python_locks.h"

#include <string.h>

static bool starts_with_any(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

/* Python's wheels rename the libraries that they bundle, as in libgomp-a34b3233.so.1. */
static bool is_system_object(const struct object *object)
{
    static const char *const starts[] = {
        "libc.so",      "libm.so",  "libmvec.so", "libpthread.so", "libstdc++",   "libc++.so",
        "libc++abi.so", "libgcc_s", "ld-linux",   "libgomp",       "libomp.so",   "libomp-",
        "libgfortran",  "libiomp5", "libstd-",    "libjemalloc",   "libtcmalloc", "libmimalloc",
        "libtbbmalloc", "libsonde", "linux-vdso", "[vdso",         NULL};

    return starts_with_any(object->name, starts);
}

/* Such a symbol ends in a hash: 17h, sixteen digits and E. */
static bool is_rust(const struct function *function)
{
    enum { HASH_LENGTH = 20 };
    size_t length = strlen(function->symbol_name);

    return strncmp(function->symbol_name, "_R", 2) == 0 ||
           (length > HASH_LENGTH &&
            strncmp(function->symbol_name + length - HASH_LENGTH, "17h", 3) == 0);
}

/* Some entries jump on to a function of OpenCoarrays' own, which then takes their place. */
bool is_coarray_entry(const struct profile *profile, const struct function *function)
{
    static const char *const symbols[] = {"_gfortran_caf_", "finalize_internal",
                                          "sync_images_internal", "internal_co_reduce", NULL};

    return starts_with_any(function->symbol_name, symbols) ||
           strncmp(profile->objects.items[function->object].name, "libcaf_", strlen("libcaf_")) ==
               0;
}

/* The standard libraries' templates and inline functions are compiled into the program. */
static bool is_standard(const struct profile *profile, const struct function *function)
{
    static const char *const names[] = {"std::", "__gnu_cxx::", "__gthread_", "__glibcxx_", NULL};
    static const char *const crates[] = {
        "core::", "alloc::", "<std::", "<core::", "<alloc::", NULL};
    const char *path = function->file == NONE ? "" : profile->files.items[function->file].path;

    return starts_with_any(function->name, names) || strcmp(function->name, "_start") == 0 ||
           is_coarray_entry(profile, function) ||
           (starts_with_any(function->name, crates) && is_rust(function)) ||
           strncmp(path, "/rustc/", strlen("/rustc/")) == 0 || strstr(path, "/include/c++/") ||
           (strstr(path, "/usr/include/") && strstr(path, "/bits/"));
}

/* The slow path of a lock that sleeps on a futex, a semaphore or a condition. */
static bool is_lock(const struct function *function)
{
    static const char *const starts[] = {"parking_lot::raw_mutex::",
                                         "parking_lot::raw_rwlock::",
                                         "ObjectMonitor::enter",
                                         "ObjectMonitor::EnterI",
                                         "LWLockAcquire",
                                         NULL};
    const char *name = function->name;

    return starts_with_any(name, starts) ||
           (strncmp(name, "std::sys::", strlen("std::sys::")) == 0 && strstr(name, "_contended"));
}

static uint32_t own_frame_at(const struct program_frames *frames, uint32_t location)
{
    const struct location *at = &frames->profile->locations.items[location];
    uint32_t end = at->first_frame + at->frame_count;

    for (uint32_t frame = frames->no_inline ? end - 1 : at->first_frame; frame < end; frame++)
        if (frames->is_own[frames->profile->frames.items[frame].function])
            return frame;
    return NONE;
}

void program_frames_update(struct program_frames *frames)
{
    const struct profile *profile = frames->profile;

    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];
        uint32_t own = frames->is_in_lock[i] ? NONE : own_frame_at(frames, stack.location);

        frames->innermost[i] =
            own == NONE && stack.parent != NONE ? frames->innermost[stack.parent] : own;
    }
}

struct program_frames program_frames_find(const struct profile *profile, bool no_inline)
{
    struct program_frames frames = {profile,
                                    no_inline,
                                    alloc_array(profile->functions.count, sizeof(bool)),
                                    alloc_array(profile->stacks.count, sizeof(uint32_t)),
                                    alloc_array(profile->stacks.count, sizeof(bool)),
                                    python_locks_find(profile)};
    bool *locks = alloc_array(profile->functions.count, sizeof *locks);

    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];

        locks[i] = is_lock(function);
        frames.is_own[i] = function->kind <= FUNCTION_UNNAMED &&
                           !is_system_object(&profile->objects.items[function->object]) &&
                           !is_standard(profile, function);
    }
    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];

        frames.is_in_lock[i] = locks[profile_holder(profile, stack.location)] ||
                               (stack.parent != NONE && frames.is_in_lock[stack.parent]);
    }
    free(locks);
    program_frames_update(&frames);
    return frames;
}

void program_frames_free(struct program_frames *frames)
{
    free(frames->is_own);
    free(frames->innermost);
    free(frames->is_in_lock);
    free(frames->python_locks);
    *frames = (struct program_frames){0};
}

struct frame program_frame_at(const struct program_frames *frames, uint32_t location)
{
    if (location == NONE)
        return (struct frame){NONE, NONE, 0};
    const struct location *at = &frames->profile->locations.items[location];
    uint32_t own = own_frame_at(frames, location);

    return frames->profile->frames.items[own == NONE ? at->first_frame + at->frame_count - 1 : own];
}

struct frame program_caller(const struct program_frames *frames, uint32_t stack)
{
    const struct profile *profile = frames->profile;

    if (stack == NONE)
        return (struct frame){NONE, NONE, 0};
    if (frames->innermost[stack] != NONE)
        return profile->frames.items[frames->innermost[stack]];
    struct stack leaf = profile->stacks.items[stack];

    if (leaf.parent != NONE) {
        struct frame above = program_frame_at(frames, profile->stacks.items[leaf.parent].location);
        if (profile->functions.items[above.function].kind == FUNCTION_MARKER)
            return above;
    }
    return program_frame_at(frames, leaf.location);
}
