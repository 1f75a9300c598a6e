/* Reads little-endian numbers from a range of bytes. A read past the end gives 0 and marks the
 * cursor as failed for good, so a parser need check only once. */
#ifndef SONDE_UNWIND_CURSOR_H
#define SONDE_UNWIND_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct cursor cursor_over(uintptr_t start, uintptr_t end)
{
    return (struct cursor){(const uint8_t *)start, (const uint8_t *)end, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->end - cursor->at;
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
}

/* Splits off the next `size` bytes. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    const uint8_t *start = cursor->at;

    if (size > cursor_left(cursor)) {
        cursor_fail(cursor);
        return *cursor;
    }
    cursor->at += size;
    return (struct cursor){start, cursor->at, cursor->failed};
}

/* `size` is at most 8. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned size)
{
    uint64_t value = 0;

    if (size > cursor_left(cursor)) {
        cursor_fail(cursor);
        return 0;
    }
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)*cursor->at++ << 8 * i;
    return value;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    return cursor_unsigned(cursor, 1);
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return bits == 0 || bits >= 64 ? (int64_t)value
                                   : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned size)
{
    return sign_extend(cursor_unsigned(cursor, size), 8 * size);
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_byte(cursor);

        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed ? (uint64_t)sign_extend(value, shift + 7) : value;
    }
    cursor_fail(cursor);
    return 0;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    return cursor_leb128(cursor, false);
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
    return (int64_t)cursor_leb128(cursor, true);
}

/* Splits off bytes that come after their count. */
static inline struct cursor cursor_block(struct cursor *cursor)
{
    uint64_t size = cursor_uleb(cursor);

    return cursor_take(cursor, size);
}

#endif
