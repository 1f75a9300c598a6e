#include "tool/ingest/symbols/hot.h"

#include "common/base/alloc.h"
#include "tool/ingest/symbols/code_links.h"
#include "tool/result/work.h"

#include <string.h>
#include <unistd.h>

/* A function is hot with either share of the run's CPU time. */
#define HOT_SELF_SHARE 0.001
#define HOT_TOTAL_SHARE 0.01

#define NS_PER_INSTRUCTION 0.5

enum {
    LONGEST_STRETCH = 1 << 20,
    CODE_BUDGET = 16 << 20,
    LONGEST_SOURCE = 16 << 20,
    SOURCE_BUDGET = 64 << 20,
};

struct module_store {
    struct hot_store *store;
    struct module *module;
    struct profile *profile;
    struct map heat_of_function;
    VEC(struct heat) heats;
    struct map stretches, labels; /* the addresses stored so far */
    struct map sources;           /* the files looked at so far */
    struct decoded_code decoded;
    struct frame_chain chain;
    bool left_out;
};

/* In a counted result own heat comes from the counts alone, so that the same run reads the same
 * debug information and gets the same names. Shares of the time and the FLOPs add to the total. */
static void heat_by_counts(struct hot_store *store, const struct profile *profile)
{
    struct work all = work_total(profile);
    double whole = NS_PER_INSTRUCTION * (double)all.of[COUNT_INSTRUCTIONS];
    double flops = (double)work_value(&all, MEASURE_FLOPS);

    if (whole <= 0)
        return;
    for (size_t i = 0; i < profile->locations.count; i++) {
        struct heat *heat = &store->locations[i];
        *heat = (struct heat){.total = heat->total ? heat->total / store->whole * whole : 0};
    }
    VEC_EACH(execution, &profile->executions) {
        struct heat *heat = &store->locations[execution->location];
        double self = NS_PER_INSTRUCTION * (double)execution->runs;
        struct work work = {0};

        work_add_execution(&work, profile, execution);
        heat->self += self;
        heat->user += self;
        heat->total +=
            self + (flops ? (double)work_value(&work, MEASURE_FLOPS) / flops * whole : 0);
    }
    store->whole = whole;
}

void hot_store_init(struct hot_store *store, const struct profile *profile)
{
    struct heat *stacks = alloc_array(profile->stacks.count, sizeof *stacks);

    *store = (struct hot_store){.locations = alloc_array(profile->locations.count, sizeof *stacks)};
    VEC_EACH(sample, &profile->samples) {
        stacks[sample->stack].self += (double)sample->weight_ns;
        if (!(sample->flags & (SAMPLE_KERNEL | SAMPLE_SPINNING)))
            stacks[sample->stack].user += (double)sample->weight_ns;
        store->whole += (double)sample->weight_ns;
    }
    for (size_t i = profile->stacks.count; i-- > 0;) {
        const struct stack *stack = &profile->stacks.items[i];
        stacks[i].total += stacks[i].self;
        if (stack->parent != NONE)
            stacks[stack->parent].total += stacks[i].total;
        store->locations[stack->location].self += stacks[i].self;
        store->locations[stack->location].user += stacks[i].user;
        store->locations[stack->location].total += stacks[i].total;
    }
    free(stacks);
    heat_by_counts(store, profile);
}

void hot_store_free(struct hot_store *store)
{
    free(store->locations);
    map_free(&store->file_times);
    VEC_FREE(&store->mtimes_ns);
}

static struct heat *heat_of(struct module_store *m, uint32_t function)
{
    uint32_t index = map_intern(&m->heat_of_function, function, (uint32_t)m->heats.count);

    if (index == m->heats.count)
        VEC_PUSH(&m->heats, (struct heat){0});
    return &m->heats.items[index];
}

static bool is_hot(struct module_store *m, uint32_t function)
{
    const struct heat *heat = heat_of(m, function);

    return heat->total > 0 && (heat->self >= m->store->whole * HOT_SELF_SHARE ||
                               heat->total >= m->store->whole * HOT_TOTAL_SHARE);
}

/* The copy from the run, if the file has been edited or removed since the module was built. */
static const struct kept_file *copy_for_module(const struct module_store *m, const char *path)
{
    uint64_t built_ns = m->module->file.mtime_ns;
    struct stat status;

    if (!m->store->kept_sources ||
        (stat(path, &status) == 0 && regular_file_mtime_ns(&status) <= built_ns))
        return NULL;
    return kept_files_as_of(m->store->kept_sources, path, built_ns);
}

/* Returns the file's time of change, or 0 if it was not read. */
static uint64_t read_source(struct module_store *m, struct source_file *file,
                            const struct kept_file *copy)
{
    struct stat status;
    int fd = copy ? kept_file_open(copy) : regular_file_open(file->path, &status);

    if (fd < 0)
        return 0;
    fstat(fd, &status);
    size_t size = (size_t)status.st_size;
    if (size > LONGEST_SOURCE || m->store->source_bytes + size > SOURCE_BUDGET) {
        m->left_out = true;
    } else if (size) {
        char *content = arena_alloc(&m->profile->text, size + 1);
        if (read(fd, content, size) == (ssize_t)size) {
            file->content = content;
            file->size = size;
            m->store->source_bytes += size;
            audience_narrow(&m->profile->audience, fd, file->path);
        }
    }
    close(fd);
    return file->content ? regular_file_mtime_ns(&status) : 0;
}

static bool is_system_path(const char *path)
{
    return strncmp(path, "/usr/", strlen("/usr/")) == 0;
}

static uint64_t wanted_time(const struct source_file *file, const struct kept_file *copy)
{
    struct stat status;

    return copy                             ? copy->mtime_ns
           : stat(file->path, &status) == 0 ? regular_file_mtime_ns(&status)
                                            : 0;
}

static void store_source(struct module_store *m, uint32_t index)
{
    struct hot_store *store = m->store;

    if (index == NONE)
        return;
    struct source_file *file = &m->profile->files.items[index];
    /* A package's "main.c" is not the one in the working folder. */
    if (*file->path != '/' && is_system_path(m->module->file.path))
        return;
    if (map_find(&m->sources, index) != NONE)
        return;
    map_set(&m->sources, index, 0);
    const struct kept_file *copy = copy_for_module(m, file->path);
    uint32_t time = map_intern(&store->file_times, index, (uint32_t)store->mtimes_ns.count);
    if (time == store->mtimes_ns.count)
        VEC_PUSH(&store->mtimes_ns, read_source(m, file, copy));
    /* A result holds one version of a file, and two builds may have had two. */
    uint64_t stored_ns = store->mtimes_ns.items[time];
    if (stored_ns > m->module->file.mtime_ns || (stored_ns && stored_ns != wanted_time(file, copy)))
        file->newer_than_object = true;
}

static void store_lines(struct module_store *m, struct code *code)
{
    struct profile *profile = m->profile;

    code->first_line = (uint32_t)profile->code_lines.count;
    for (uint64_t at = code->address; at < code->address + code->size; at = m->chain.until) {
        module_frames(m->module, at, &m->chain);
        struct frame frame = m->chain.frames.items[0];
        if (code->line_count &&
            memcmp(&VEC_LAST(&profile->code_lines)->frame, &frame, sizeof frame) == 0)
            continue;
        VEC_PUSH(&profile->code_lines, (struct code_line){at, frame});
        code->line_count++;
    }
}

static void store_labels(struct module_store *m, const struct code *code)
{
    VEC_EACH(step, &m->decoded.steps) {
        uint64_t target = step->data ? step->data : step->target;
        bool stays_inside = target > code->address && target - code->address < code->size;
        if (!target || stays_inside || map_find(&m->labels, target) != NONE)
            continue;
        map_set(&m->labels, target, 0);
        const char *name = module_target_name(m->module, target);
        if (name)
            VEC_PUSH(&m->profile->code_labels,
                     (struct code_label){m->module->object, target, name});
    }
}

static void store_stretch(struct module_store *m, uint32_t function, uint64_t address)
{
    struct span extent = module_extent(m->module, address);
    size_t available, size = extent.high - extent.low;

    if (map_find(&m->stretches, extent.low) != NONE)
        return;
    map_set(&m->stretches, extent.low, 0);
    const uint8_t *bytes = elf_file_bytes(&m->module->file, extent.low, &available);
    if (!bytes || size > available)
        return;
    if (size > LONGEST_STRETCH || m->store->code_bytes + size > CODE_BUDGET) {
        m->left_out = true;
        return;
    }
    m->store->code_bytes += size;
    struct code code = {.function = function,
                        .address = extent.low,
                        .bytes = arena_copy(&m->profile->text, bytes, size),
                        .size = size};
    store_lines(m, &code);
    code_decode(&m->decoded, &code);
    store_labels(m, &code);
    code_links_store(m->module, &code, &m->decoded);
    VEC_PUSH(&m->profile->code, code);
}

/* With its cold part, through which its loops may run. */
static void store_code(struct module_store *m, uint32_t function, uint64_t address)
{
    const struct profile *profile = m->profile;
    size_t first = profile->code_labels.count;

    store_stretch(m, function, address);
    for (size_t i = first, end = profile->code_labels.count; i < end; i++) {
        struct code_label label = profile->code_labels.items[i];
        if (names_cold_part(label.name))
            store_stretch(m, function, label.address);
    }
}

/* A hot function that was inlined brings in the code of each function that holds it. */
static void store_location(struct module_store *m, const struct location *location)
{
    const struct frame *frames = &m->profile->frames.items[location->first_frame];
    bool any_hot = false;

    for (uint32_t i = 0; i < location->frame_count; i++) {
        if (!is_hot(m, frames[i].function))
            continue;
        any_hot = true;
        store_source(m, frames[i].file);
        store_source(m, m->profile->functions.items[frames[i].function].file);
    }
    if (any_hot)
        store_code(m, frames[location->frame_count - 1].function, location->address);
}

void hot_store_module(struct hot_store *store, struct module *module, const uint32_t *locations,
                      size_t count)
{
    struct profile *profile = module->catalog->profile;
    struct module_store m = {.store = store, .module = module, .profile = profile};

    for (size_t i = 0; i < count; i++) {
        const struct location *location = &profile->locations.items[locations[i]];
        for (uint32_t j = 0; j < location->frame_count; j++) {
            struct heat *heat =
                heat_of(&m, profile->frames.items[location->first_frame + j].function);
            heat->self += store->locations[locations[i]].self;
            heat->total += store->locations[locations[i]].total;
        }
    }
    size_t code_before = profile->code.count;
    for (size_t i = 0; i < count; i++)
        store_location(&m, &profile->locations.items[locations[i]]);
    if (profile->code.count > code_before && module->file.fd >= 0)
        audience_narrow(&profile->audience, module->file.fd,
                        profile->objects.items[module->object].path);
    if (m.left_out)
        profile_add_note(profile, "source_left_out",
                         "Some source or machine code of %s was too large to store.",
                         profile->objects.items[module->object].name);
    map_free(&m.heat_of_function);
    VEC_FREE(&m.heats);
    map_free(&m.stretches);
    map_free(&m.sources);
    map_free(&m.labels);
    VEC_FREE(&m.decoded.steps);
    map_free(&m.decoded.dead_ends);
    VEC_FREE(&m.chain.frames);
}
