/* Writes protocol buffers into memory. A zeroed one is empty; free it with VEC_FREE. */
#ifndef SONDE_EXPORT_PROTOBUF_H
#define SONDE_EXPORT_PROTOBUF_H

#include <stddef.h>
#include <stdint.h>

struct protobuf {
    uint8_t *items;
    size_t count, capacity;
};

/* For all kinds of varint but the zigzag ones; a negative number is cast. */
void protobuf_number(struct protobuf *buffer, uint32_t field, uint64_t number);
void protobuf_fixed64(struct protobuf *buffer, uint32_t field, uint64_t number);
void protobuf_bytes(struct protobuf *buffer, uint32_t field, const void *bytes, size_t size);
/* A string must be UTF-8, so the text is made plain. */
void protobuf_text(struct protobuf *buffer, uint32_t field, const char *text);

/* Starts a nested message or a packed list, and returns the mark that ends it. */
size_t protobuf_begin(struct protobuf *buffer, uint32_t field);
void protobuf_end(struct protobuf *buffer, size_t mark);
/* An element of a packed list. */
void protobuf_element(struct protobuf *buffer, uint64_t number);
/* Bytes that are encoded already. */
void protobuf_append(struct protobuf *buffer, const void *bytes, size_t size);

#endif
