#include "tool/export/protobuf.h"

#include "common/base/plain.h"
#include "common/base/varint.h"
#include "common/base/vec.h"

#include <endian.h>
#include <string.h>

enum wire { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_SIZED = 2 };

static uint8_t *room(struct protobuf *buffer, size_t size)
{
    if (buffer->count + size > buffer->capacity)
        VEC_RESERVE(buffer, buffer->count + size);
    return buffer->items + buffer->count;
}

void protobuf_element(struct protobuf *buffer, uint64_t number)
{
    uint8_t *at = room(buffer, VARINT_MOST_BYTES);

    buffer->count += (size_t)(varint_put(at, number) - at);
}

static void put_key(struct protobuf *buffer, uint32_t field, enum wire wire)
{
    protobuf_element(buffer, (uint64_t)field << 3 | wire);
}

void protobuf_append(struct protobuf *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(room(buffer, size), bytes, size);
    buffer->count += size;
}

void protobuf_number(struct protobuf *buffer, uint32_t field, uint64_t number)
{
    put_key(buffer, field, WIRE_VARINT);
    protobuf_element(buffer, number);
}

void protobuf_fixed64(struct protobuf *buffer, uint32_t field, uint64_t number)
{
    put_key(buffer, field, WIRE_FIXED64);
    protobuf_append(buffer, &(uint64_t){htole64(number)}, sizeof number);
}

void protobuf_bytes(struct protobuf *buffer, uint32_t field, const void *bytes, size_t size)
{
    put_key(buffer, field, WIRE_SIZED);
    protobuf_element(buffer, size);
    protobuf_append(buffer, bytes, size);
}

void protobuf_text(struct protobuf *buffer, uint32_t field, const char *text)
{
    char *plain = plain_copy(text, strlen(text));

    protobuf_bytes(buffer, field, plain, strlen(plain));
    free(plain);
}

/* Most messages are short, so one byte is left for the size. */
size_t protobuf_begin(struct protobuf *buffer, uint32_t field)
{
    put_key(buffer, field, WIRE_SIZED);
    protobuf_element(buffer, 0);
    return buffer->count;
}

void protobuf_end(struct protobuf *buffer, size_t mark)
{
    uint8_t digits[VARINT_MOST_BYTES];
    size_t size = buffer->count - mark;

    if (size < 0x80) {
        buffer->items[mark - 1] = (uint8_t)size;
        return;
    }
    size_t extra = (size_t)(varint_put(digits, size) - digits) - 1;
    room(buffer, extra);
    memmove(buffer->items + mark + extra, buffer->items + mark, size);
    memcpy(buffer->items + mark - 1, digits, extra + 1);
    buffer->count += extra;
}
