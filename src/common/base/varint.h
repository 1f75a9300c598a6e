/* Numbers of seven bits a byte, lowest first. */
#ifndef SONDE_BASE_VARINT_H
#define SONDE_BASE_VARINT_H

#include <stddef.h>
#include <stdint.h>

enum { VARINT_MOST_BYTES = 10 };

/* Returns its end. */
static inline uint8_t *varint_put(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

/* Returns where the next one starts, or NULL if it is cut off or too long. */
static inline const uint8_t *varint_get(const uint8_t *at, const uint8_t *end, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; at < end && shift < 64; shift += 7) {
        *number |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80)
            return at;
    }
    return NULL;
}

/* The sign goes to the lowest bit, so that a small negative number is short too. */
static inline uint64_t varint_fold_sign(uint64_t number)
{
    return number << 1 ^ -(number >> 63);
}

static inline uint64_t varint_unfold_sign(uint64_t folded)
{
    return folded >> 1 ^ -(folded & 1);
}

#endif
