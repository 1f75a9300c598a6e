/* Hash functions; safe anywhere, signal handlers included. */
#ifndef SONDE_BASE_HASH_H
#define SONDE_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* A bijection, so distinct numbers never collide in all 64 bits. */
static inline uint64_t hash_number(uint64_t value)
{
    value = (value ^ (value >> 32)) * 0x9e3779b97f4a7c15ULL;
    value = (value ^ (value >> 29)) * 0xbf58476d1ce4e5b9ULL;
    return value ^ (value >> 32);
}

/* Takes one more number into a hash; the order counts. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    return hash_number(hash_number(hash) + value + 1);
}

static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325ULL;

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3ULL;
    return hash_number(hash);
}

#endif
