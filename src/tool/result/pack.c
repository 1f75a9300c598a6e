#include "tool/result/pack.h"

#include <string.h>

enum { COMPRESSION_LEVEL = 1, LONGEST_VARINT = 10, NS_PER_US = 1000 };

/* The first byte of an unpacked column. */
enum { CODING_DIFFERENCES = 1, CODING_THOUSANDS = 2, CODING_ALL = 3 };

struct blob pack_bytes(struct packer *packer, struct blob plain)
{
    if (!packer->compressor && !(packer->compressor = ZSTD_createCCtx()))
        alloc_fail();
    VEC_RESERVE(&packer->packed, ZSTD_compressBound(plain.size));
    size_t size =
        ZSTD_compressCCtx(packer->compressor, packer->packed.items, packer->packed.capacity,
                          plain.bytes, plain.size, COMPRESSION_LEVEL);
    if (ZSTD_isError(size))
        alloc_fail();
    size_t least = plain.size / PACK_GREATEST_RATIO + 1;
    if (size < least) {
        memset(packer->packed.items + size, 0, least - size);
        size = least;
    }
    return (struct blob){packer->packed.items, size};
}

bool unpack_bytes(struct packer *packer, struct blob packed, struct blob *plain)
{
    if (packed.size == 0)
        return false;
    size_t frame_size = ZSTD_findFrameCompressedSize(packed.bytes, packed.size);
    unsigned long long size = ZSTD_getFrameContentSize(packed.bytes, packed.size);
    if (ZSTD_isError(frame_size) || size / PACK_GREATEST_RATIO >= packed.size)
        return false;
    if (!packer->decompressor && !(packer->decompressor = ZSTD_createDCtx()))
        alloc_fail();
    VEC_RESERVE(&packer->plain, size + 1);
    *plain = (struct blob){packer->plain.items, size};
    return ZSTD_decompressDCtx(packer->decompressor, packer->plain.items, size, packed.bytes,
                               frame_size) == size;
}

/* The sign goes to the lowest bit, so that a small negative number is short too. */
static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    value = value << 1 ^ -(value >> 63);
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Returns where the next one starts, or NULL. */
static const uint8_t *get_varint(const uint8_t *in, const uint8_t *end, uint64_t *value)
{
    uint64_t bits = 0;

    for (unsigned shift = 0; in < end && shift < 64; shift += 7) {
        bits |= (uint64_t)(*in & 0x7f) << shift;
        if (*in++ < 0x80) {
            *value = bits >> 1 ^ -(bits & 1);
            return in;
        }
    }
    return NULL;
}

static bool all_thousands(const struct column_block *block)
{
    if (block->column->size != sizeof(int64_t))
        return false;
    for (size_t i = 0; i < block->count; i++) {
        if (column_get(block->column, block->records + i * block->stride) % NS_PER_US != 0)
            return false;
    }
    return true;
}

struct blob pack_column(struct packer *packer, const struct column_block *block)
{
    bool differences = block->column->steady, thousands = all_thousands(block);
    uint64_t base = 0;

    VEC_RESERVE(&packer->plain, 1 + block->count * LONGEST_VARINT);
    uint8_t *out = packer->plain.items;
    *out++ = (differences ? CODING_DIFFERENCES : 0) | (thousands ? CODING_THOUSANDS : 0);
    for (size_t i = 0; i < block->count; i++) {
        int64_t value = column_get(block->column, block->records + i * block->stride);
        if (thousands)
            value /= NS_PER_US;
        out = put_varint(out, (uint64_t)value - base);
        if (differences)
            base = (uint64_t)value;
    }
    return pack_bytes(packer,
                      (struct blob){packer->plain.items, (size_t)(out - packer->plain.items)});
}

bool unpack_column(struct packer *packer, struct blob packed, const struct column_block *block)
{
    struct blob plain;

    if (!unpack_bytes(packer, packed, &plain) || plain.size == 0)
        return false;
    const uint8_t *in = plain.bytes, *end = in + plain.size;
    uint8_t coding = *in++;
    uint64_t unit = coding & CODING_THOUSANDS ? NS_PER_US : 1, base = 0, value;
    for (size_t i = 0; i < block->count; i++) {
        if (!(in = get_varint(in, end, &value)))
            return false;
        value += base;
        if (!column_set(block->column, block->records + i * block->stride, (int64_t)(value * unit)))
            return false;
        if (coding & CODING_DIFFERENCES)
            base = value;
    }
    return in == end && coding <= CODING_ALL;
}

void packer_free(struct packer *packer)
{
    ZSTD_freeCCtx(packer->compressor);
    ZSTD_freeDCtx(packer->decompressor);
    VEC_FREE(&packer->plain);
    VEC_FREE(&packer->packed);
    *packer = (struct packer){0};
}
