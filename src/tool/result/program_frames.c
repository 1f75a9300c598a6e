#include "tool/result/program_frames.h"

#include "common/base/alloc.h"

#include <string.h>

static bool starts_with_any(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

static bool is_system_object(const struct object *object)
{
    static const char *const starts[] = {
        "libc.so",      "libm.so",    "libmvec.so",     "libpthread.so",
        "libstdc++.so", "libc++.so",  "libgcc_s.so",    "ld-linux",
        "libgomp.so",   "libomp.so",  "libgfortran.so", "libiomp5.so",
        "libsonde",     "linux-vdso", "[vdso",          NULL};

    return starts_with_any(object->name, starts);
}

/* The standard libraries' templates and inline functions are compiled into the program. */
static bool is_standard(const struct profile *profile, const struct function *function)
{
    static const char *const names[] = {"std::", "__gnu_cxx::", "__gthread_", "__glibcxx_", NULL};
    const char *path = function->file == NONE ? "" : profile->files.items[function->file].path;

    return starts_with_any(function->name, names) || strcmp(function->name, "_start") == 0 ||
           strstr(path, "/include/c++/") ||
           (strstr(path, "/usr/include/") && strstr(path, "/bits/"));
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

struct program_frames program_frames_find(const struct profile *profile, bool no_inline)
{
    struct program_frames frames = {profile, no_inline,
                                    alloc_array(profile->functions.count, sizeof(bool)),
                                    alloc_array(profile->stacks.count, sizeof(uint32_t))};

    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];

        frames.is_own[i] = function->kind <= FUNCTION_UNNAMED &&
                           !is_system_object(&profile->objects.items[function->object]) &&
                           !is_standard(profile, function);
    }
    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];
        uint32_t own = own_frame_at(&frames, stack.location);

        frames.innermost[i] =
            own == NONE && stack.parent != NONE ? frames.innermost[stack.parent] : own;
    }
    return frames;
}

void program_frames_free(struct program_frames *frames)
{
    free(frames->is_own);
    free(frames->innermost);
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
