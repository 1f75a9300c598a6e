/* The compressed blobs of a result: runs of bytes, and columns of numbers. */
#ifndef SONDE_RESULT_PACK_H
#define SONDE_RESULT_PACK_H

#include "tool/result/schema.h"

#include <zstd.h>

enum {
    PACK_BLOCK_RECORDS = 65536,
    /* No blob unpacks to more than this many times its size, which bounds what a damaged file can
     * make a reader allocate. One that would is padded. */
    PACK_GREATEST_RATIO = 64,
};

struct blob {
    const void *bytes;
    size_t size;
};

/* Working memory. A zeroed one is ready; a blob that it gives is good until its next use. */
struct packer {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    VEC(uint8_t) plain, packed;
};

struct blob pack_bytes(struct packer *packer, struct blob plain);
/* False if the blob is damaged. */
bool unpack_bytes(struct packer *packer, struct blob packed, struct blob *plain);

/* One field of up to PACK_BLOCK_RECORDS records, which lie `stride` bytes apart. */
struct column_block {
    const struct stored_column *column;
    char *records;
    size_t count, stride;
};

struct blob pack_column(struct packer *packer, const struct column_block *block);
/* False unless the blob holds exactly one value for each record. */
bool unpack_column(struct packer *packer, struct blob packed, const struct column_block *block);

void packer_free(struct packer *packer);

#endif
