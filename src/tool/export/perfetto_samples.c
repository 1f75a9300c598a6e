/* Sampled stacks. Each function, frame and stack is interned when it is first needed, and its id
 * is 1 + its index in the profile. */
#include "tool/export/perfetto.h"

#include "common/base/alloc.h"

#include <string.h>

/* Field numbers. */
enum { FUNCTION_NAMES = 5, FRAMES = 6, STACKS = 7, BUILD_IDS = 16, PATHS = 17, MAPPINGS = 19 };
enum { ID = 1, STRING_BYTES = 2, MAPPING_BUILD_ID = 2, MAPPING_PATH = 7, STACK_FRAME = 2 };
enum { FRAME_FUNCTION = 2, FRAME_MAPPING = 3, FRAME_ADDRESS = 4 };
enum { SAMPLE_PID = 2, SAMPLE_TID = 3, SAMPLE_STACK = 4, SAMPLE_MODE = 5 };

enum { MODE_KERNEL = 1, MODE_USER = 2 };

struct interned {
    const struct profile *profile;
    struct packets *packets;
    bool *has_object, *has_function, *has_location, *has_stack;
    VEC(uint32_t) chain; /* a stack's frames, innermost first */
};

static bool is_first_use(bool *has)
{
    return !*has && (*has = true);
}

static size_t begin_entry(struct packets *packets, uint32_t table, uint32_t index)
{
    size_t mark = protobuf_begin(packet_begin(packets, PACKET_INTERNED_DATA, 0), table);

    protobuf_number(&packets->buffer, ID, index + 1ULL);
    return mark;
}

static void end_entry(struct packets *packets, size_t mark)
{
    protobuf_end(&packets->buffer, mark);
    packet_end(packets);
}

/* The reader wants the bytes themselves. */
static void intern_build_id(struct packets *packets, uint32_t index, const char *digits)
{
    size_t size = strlen(digits) / 2, mark = begin_entry(packets, BUILD_IDS, index);
    uint8_t *bytes = alloc_array(size, 1);

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    protobuf_bytes(&packets->buffer, STRING_BYTES, bytes, size);
    end_entry(packets, mark);
    free(bytes);
}

/* The reader puts a slash before each part of a path. */
static void intern_object(struct interned *interned, uint32_t index)
{
    const struct object *object = &interned->profile->objects.items[index];
    const char *path = *object->path ? object->path : object->name;
    struct packets *packets = interned->packets;

    packets_intern_text(packets, PATHS, index + 1ULL, path + (*path == '/'));
    intern_build_id(packets, index, object->build_id);
    size_t mark = begin_entry(packets, MAPPINGS, index);
    protobuf_number(&packets->buffer, MAPPING_BUILD_ID, index + 1ULL);
    protobuf_number(&packets->buffer, MAPPING_PATH, index + 1ULL);
    end_entry(packets, mark);
}

static void intern_location(struct interned *interned, const struct location *location)
{
    const struct profile *profile = interned->profile;
    struct packets *packets = interned->packets;

    if (is_first_use(&interned->has_object[location->object]))
        intern_object(interned, location->object);
    for (uint32_t i = 0; i < location->frame_count; i++) {
        uint32_t function = profile->frames.items[location->first_frame + i].function;

        if (is_first_use(&interned->has_function[function]))
            packets_intern_text(packets, FUNCTION_NAMES, function + 1ULL,
                                profile->functions.items[function].name);
        size_t mark = begin_entry(packets, FRAMES, location->first_frame + i);
        protobuf_number(&packets->buffer, FRAME_FUNCTION, function + 1ULL);
        protobuf_number(&packets->buffer, FRAME_MAPPING, location->object + 1ULL);
        protobuf_number(&packets->buffer, FRAME_ADDRESS, location->address);
        end_entry(packets, mark);
    }
}

static void intern_stack(struct interned *interned, uint32_t leaf)
{
    const struct profile *profile = interned->profile;

    interned->chain.count = 0;
    for (uint32_t at = leaf; at != NONE; at = profile->stacks.items[at].parent) {
        uint32_t index = profile->stacks.items[at].location;
        const struct location *location = &profile->locations.items[index];

        if (is_first_use(&interned->has_location[index]))
            intern_location(interned, location);
        for (uint32_t i = 0; i < location->frame_count; i++)
            VEC_PUSH(&interned->chain, location->first_frame + i);
    }
    size_t mark = begin_entry(interned->packets, STACKS, leaf);
    for (size_t i = interned->chain.count; i-- > 0;)
        protobuf_number(&interned->packets->buffer, STACK_FRAME, interned->chain.items[i] + 1ULL);
    end_entry(interned->packets, mark);
}

static void write_sample(struct perfetto *trace, const struct sample *sample)
{
    uint32_t process = trace->profile->threads.items[sample->thread].process;
    struct protobuf *body = packet_begin(&trace->packets, PACKET_PERF_SAMPLE, sample->time_ns);

    protobuf_number(body, SAMPLE_PID, trace->processes[process].id);
    protobuf_number(body, SAMPLE_TID, trace->threads[sample->thread].id);
    protobuf_number(body, SAMPLE_STACK, sample->stack + 1ULL);
    protobuf_number(body, SAMPLE_MODE, sample->flags & SAMPLE_KERNEL ? MODE_KERNEL : MODE_USER);
    packet_end(&trace->packets);
}

void perfetto_write_samples(struct perfetto *trace)
{
    const struct profile *profile = trace->profile;
    struct interned interned = {
        .profile = profile,
        .packets = &trace->packets,
        .has_object = alloc_array(profile->objects.count, sizeof(bool)),
        .has_function = alloc_array(profile->functions.count, sizeof(bool)),
        .has_location = alloc_array(profile->locations.count, sizeof(bool)),
        .has_stack = alloc_array(profile->stacks.count, sizeof(bool)),
    };

    VEC_EACH(sample, &profile->samples) {
        if ((sample->flags & SAMPLE_DERIVED) || sample->thread == NONE)
            continue;
        if (is_first_use(&interned.has_stack[sample->stack]))
            intern_stack(&interned, sample->stack);
        write_sample(trace, sample);
    }
    free(interned.has_object);
    free(interned.has_function);
    free(interned.has_location);
    free(interned.has_stack);
    VEC_FREE(&interned.chain);
}
