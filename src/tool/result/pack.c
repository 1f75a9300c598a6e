#include "tool/result/pack.h"

#include "common/base/varint.h"

#include <string.h>

enum { COMPRESSION_LEVEL = 1, NS_PER_US = 1000 };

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

    VEC_RESERVE(&packer->plain, 1 + block->count * VARINT_MOST_BYTES);
    uint8_t *out = packer->plain.items;
    *out++ = (differences ? CODING_DIFFERENCES : 0) | (thousands ? CODING_THOUSANDS : 0);
    for (size_t i = 0; i < block->count; i++) {
        int64_t value = column_get(block->column, block->records + i * block->stride);
        if (thousands)
            value /= NS_PER_US;
        out = varint_put(out, varint_fold_sign((uint64_t)value - base));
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
        if (!(in = varint_get(in, end, &value)))
            return false;
        value = base + varint_unfold_sign(value);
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
