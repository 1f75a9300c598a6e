/* Copies executions with all that they refer to. A record that both runs have is stored once. */
#include "tool/roofs/join.h"

#include "common/base/alloc.h"

#include <inttypes.h>
#include <string.h>

struct join {
    struct profile *to;
    const struct profile *from;
    uint32_t *objects, *files, *functions, *threads; /* indexes in `to`, by those in `from` */
    struct bytes_map locations;
};

static const char *copy_text(const struct join *join, const char *text)
{
    return arena_string(&join->to->text, text);
}

/* Frees the key. */
static uint32_t intern(struct bytes_map *map, char *key, size_t fresh)
{
    uint32_t index = bytes_map_intern(map, key, strlen(key), (uint32_t)fresh);

    free(key);
    return index;
}

static char *object_key(const struct object *object)
{
    return alloc_format("%s %s", object->build_id, object->path);
}

static void match_objects(struct join *join)
{
    struct bytes_map known = {0};

    for (size_t i = 0; i < join->to->objects.count; i++)
        intern(&known, object_key(&join->to->objects.items[i]), i);
    for (size_t i = 0; i < join->from->objects.count; i++) {
        const struct object *object = &join->from->objects.items[i];

        join->objects[i] = intern(&known, object_key(object), join->to->objects.count);
        if (join->objects[i] == join->to->objects.count)
            VEC_PUSH(&join->to->objects,
                     (struct object){copy_text(join, object->name), copy_text(join, object->path),
                                     copy_text(join, object->build_id), object->state});
    }
    bytes_map_free(&known);
}

static void match_files(struct join *join)
{
    struct bytes_map known = {0};

    for (size_t i = 0; i < join->to->files.count; i++)
        intern(&known, alloc_string(join->to->files.items[i].path), i);
    for (size_t i = 0; i < join->from->files.count; i++) {
        const char *path = join->from->files.items[i].path;

        join->files[i] = intern(&known, alloc_string(path), join->to->files.count);
        if (join->files[i] == join->to->files.count)
            VEC_PUSH(&join->to->files, (struct source_file){.path = copy_text(join, path)});
    }
    bytes_map_free(&known);
}

static uint32_t file_of(const struct join *join, uint32_t file)
{
    return file == NONE ? NONE : join->files[file];
}

static char *function_key(const struct function *function)
{
    return alloc_format("%" PRIu32 " %" PRIu32 " %" PRIu32 " %s", function->object, function->file,
                        function->line, function->full_name);
}

/* Debug info is read only for what was hot, so two runs may describe one function differently.
 * An address that both have settles it. */
static void match_holders(struct join *join)
{
    struct bytes_map holders = {0};

    for (uint32_t i = 0; i < join->to->locations.count; i++) {
        const struct location *at = &join->to->locations.items[i];
        uint64_t key[] = {at->object, at->address};

        if (join->to->objects.items[at->object].state != OBJECT_NO_FILE)
            bytes_map_intern(&holders, key, sizeof key, profile_holder(join->to, i));
    }
    for (size_t i = 0; i < join->from->functions.count; i++)
        join->functions[i] = NONE;
    for (uint32_t i = 0; i < join->from->locations.count; i++) {
        const struct location *at = &join->from->locations.items[i];
        uint64_t key[] = {join->objects[at->object], at->address};
        uint32_t *match = &join->functions[profile_holder(join->from, i)];

        if (*match == NONE)
            *match = bytes_map_find(&holders, key, sizeof key);
    }
    bytes_map_free(&holders);
}

/* Those that match_holders left. */
static void match_functions(struct join *join)
{
    struct bytes_map known = {0};

    for (size_t i = 0; i < join->to->functions.count; i++)
        intern(&known, function_key(&join->to->functions.items[i]), i);
    for (size_t i = 0; i < join->from->functions.count; i++) {
        struct function function = join->from->functions.items[i];

        if (join->functions[i] != NONE)
            continue;
        function.object = join->objects[function.object];
        function.file = file_of(join, function.file);
        join->functions[i] = intern(&known, function_key(&function), join->to->functions.count);
        if (join->functions[i] < join->to->functions.count)
            continue;
        function.name = copy_text(join, function.name);
        function.full_name = copy_text(join, function.full_name);
        function.symbol_name = copy_text(join, function.symbol_name);
        VEC_PUSH(&join->to->functions, function);
    }
    bytes_map_free(&known);
}

static int by_birth(const void *left, const void *right, void *context)
{
    const struct thread *threads = context;
    const struct thread *a = &threads[*(const uint32_t *)left];
    const struct thread *b = &threads[*(const uint32_t *)right];

    return a->process != b->process ? COMPARE(a->process, b->process) : COMPARE(a->tid, b->tid);
}

static uint32_t *threads_by_birth(const struct profile *profile)
{
    uint32_t *order = alloc_array(profile->threads.count, sizeof *order);

    for (uint32_t i = 0; i < profile->threads.count; i++)
        order[i] = i;
    qsort_r(order, profile->threads.count, sizeof *order, by_birth, profile->threads.items);
    return order;
}

/* The last timed thread also stands for any further counted ones. */
static void match_threads(struct join *join)
{
    uint32_t *timed = threads_by_birth(join->to), *counted = threads_by_birth(join->from);
    size_t last = join->to->threads.count - 1;

    for (size_t i = 0; i < join->from->threads.count; i++)
        join->threads[counted[i]] = timed[i < last ? i : last];
    free(timed);
    free(counted);
}

/* The function tells apart the places that are no code, which share an address. */
static uint32_t intern_location(struct join *join, uint32_t object, uint64_t address,
                                uint32_t function, size_t fresh)
{
    uint64_t key[] = {map_pair(object, function), address};

    return bytes_map_intern(&join->locations, key, sizeof key, (uint32_t)fresh);
}

static uint32_t copy_location(struct join *join, struct location location)
{
    struct profile *to = join->to;
    const struct frame *frames = &join->from->frames.items[location.first_frame];

    location.object = join->objects[location.object];
    uint32_t index = intern_location(join, location.object, location.address,
                                     join->functions[frames->function], to->locations.count);
    if (index < to->locations.count)
        return index;
    location.first_frame = (uint32_t)to->frames.count;
    for (const struct frame *frame = frames; frame < frames + location.frame_count; frame++)
        VEC_PUSH(&to->frames, (struct frame){join->functions[frame->function],
                                             file_of(join, frame->file), frame->line});
    VEC_PUSH(&to->locations, location);
    return index;
}

static void copy_executions(struct join *join)
{
    struct profile *to = join->to;
    uint32_t first_weights = (uint32_t)to->weights.count;

    for (size_t i = 0; i < to->locations.count; i++) {
        const struct location *at = &to->locations.items[i];

        intern_location(join, at->object, at->address, to->frames.items[at->first_frame].function,
                        i);
    }
    VEC_EACH(weights, &join->from->weights)
        VEC_PUSH(&to->weights, *weights);
    VEC_EACH(original, &join->from->executions) {
        struct execution execution = *original;

        execution.location = copy_location(join, join->from->locations.items[original->location]);
        execution.thread = join->threads[original->thread];
        execution.once += first_weights;
        execution.each += first_weights;
        VEC_PUSH(&to->executions, execution);
    }
}

/* The counted run's other notes are on its times, which are dropped. */
static void copy_notes(struct profile *timed, const struct profile *counted)
{
    VEC_EACH(note, &counted->notes)
        if (strcmp(note->kind, "incomplete_counts") == 0)
            profile_add_note(timed, note->kind, "%s", note->text);
}

void join_counts(struct profile *timed, const struct profile *counted)
{
    if (!timed->threads.count)
        return;
    struct join join = {
        .to = timed,
        .from = counted,
        .objects = alloc_array(counted->objects.count, sizeof(uint32_t)),
        .files = alloc_array(counted->files.count, sizeof(uint32_t)),
        .functions = alloc_array(counted->functions.count, sizeof(uint32_t)),
        .threads = alloc_array(counted->threads.count, sizeof(uint32_t)),
    };

    match_objects(&join);
    match_files(&join);
    match_holders(&join);
    match_functions(&join);
    match_threads(&join);
    copy_executions(&join);
    copy_notes(timed, counted);
    timed->run.counting = counted->run.counting;
    free(join.objects);
    free(join.files);
    free(join.functions);
    free(join.threads);
    bytes_map_free(&join.locations);
}
