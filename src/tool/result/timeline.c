/* An event is the index of its label, its end less the last one's, its length, and a value if its
 * label says so. A label's first use is followed by its traits and its name. */
#include "tool/result/timeline.h"

#include "common/base/varint.h"

#include <string.h>

enum { BLOCK_BYTES = 128 * 1024, HAS_VALUE = 0x80 };

static uint32_t traits_of(const struct timeline_event *event)
{
    return (uint32_t)(event->kind | (event->value ? HAS_VALUE : 0) | event->flags << 8 |
                      event->detail << 16);
}

static void close_block(struct timeline_writer *writer, struct profile *profile)
{
    if (!writer->bytes.count)
        return;
    const void *bytes =
        arena_copy(&profile->text, (char *)writer->bytes.items, writer->bytes.count);
    VEC_PUSH(&writer->blocks, (struct timeline_block){.bytes = bytes, .size = writer->bytes.count});
    writer->bytes.count = 0;
    writer->last_ns = 0;
    map_free(&writer->labels);
}

void timeline_write(struct timeline_writer *writer, struct profile *profile,
                    const struct timeline_event *event, const char *text)
{
    uint32_t fresh = (uint32_t)writer->labels.count;
    uint32_t label = map_intern(&writer->labels, map_pair(traits_of(event), event->name), fresh);
    size_t text_size = label == fresh ? strlen(text) + 1 : 0;

    VEC_RESERVE(&writer->bytes, writer->bytes.count + text_size + 5UL * VARINT_MOST_BYTES);
    uint8_t *at = varint_put(writer->bytes.items + writer->bytes.count, label);
    if (text_size)
        at = mempcpy(varint_put(at, traits_of(event)), text, text_size);
    at = varint_put(at, varint_fold_sign(event->end_ns - writer->last_ns));
    at = varint_put(at, event->end_ns - event->start_ns);
    if (event->value)
        at = varint_put(at, event->value);
    writer->last_ns = event->end_ns;
    writer->bytes.count = (size_t)(at - writer->bytes.items);
    if (writer->bytes.count >= BLOCK_BYTES)
        close_block(writer, profile);
}

void timeline_finish(struct timeline_writer *writer, struct profile *profile, uint32_t thread)
{
    close_block(writer, profile);
    for (size_t i = writer->blocks.count; thread != NONE && i-- > 0;) {
        writer->blocks.items[i].thread = thread;
        VEC_PUSH(&profile->timeline, writer->blocks.items[i]);
    }
    VEC_FREE(&writer->bytes);
    VEC_FREE(&writer->blocks);
}

/* These return where the next thing starts, or NULL. */
static const uint8_t *read_label(struct timeline_reader *reader, const uint8_t *at,
                                 const uint8_t *end)
{
    uint64_t traits;
    const uint8_t *text = varint_get(at, end, &traits);
    const uint8_t *text_end = text ? memchr(text, 0, (size_t)(end - text)) : NULL;

    if (!text_end)
        return NULL;
    VEC_PUSH(&reader->labels, (uint32_t)traits);
    VEC_PUSH(&reader->names, (const char *)text);
    return text_end + 1;
}

static const uint8_t *read_event(struct timeline_reader *reader, const uint8_t *at,
                                 const uint8_t *end, uint64_t *last_ns)
{
    uint64_t label, step, length, value = 0;

    if (!(at = varint_get(at, end, &label)) || label > reader->labels.count ||
        (label == reader->labels.count && !(at = read_label(reader, at, end))))
        return NULL;
    uint32_t traits = reader->labels.items[label];
    if (!(at = varint_get(at, end, &step)) || !(at = varint_get(at, end, &length)) ||
        ((traits & HAS_VALUE) && !(at = varint_get(at, end, &value))))
        return NULL;
    *last_ns += varint_unfold_sign(step);
    VEC_PUSH(&reader->events, (struct timeline_event){.kind = traits & (HAS_VALUE - 1),
                                                      .flags = (uint8_t)(traits >> 8),
                                                      .detail = (uint8_t)(traits >> 16),
                                                      .name = (uint32_t)label,
                                                      .start_ns = *last_ns - length,
                                                      .end_ns = *last_ns,
                                                      .value = value});
    return at;
}

bool timeline_read(struct timeline_reader *reader, const struct timeline_block *block)
{
    const uint8_t *at = block->bytes;
    uint64_t last_ns = block->origin_ns;

    reader->events.count = reader->names.count = reader->labels.count = 0;
    while (at && at < block->bytes + block->size)
        at = read_event(reader, at, block->bytes + block->size, &last_ns);
    return at;
}

void timeline_reader_free(struct timeline_reader *reader)
{
    VEC_FREE(&reader->events);
    VEC_FREE(&reader->names);
    VEC_FREE(&reader->labels);
}
