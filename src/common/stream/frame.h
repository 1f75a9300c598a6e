/* A stack frame as the unwinder reports it and the raw stream stores it. */
#ifndef SONDE_STREAM_FRAME_H
#define SONDE_STREAM_FRAME_H

#include <stdint.h>

/* An object's number in its process image, and an address as that object's ELF file gives it,
 * so a frame keeps its meaning wherever and however often the object is loaded.
 * The address lies inside the instruction that was running: for a caller, inside its call. */
typedef uint64_t raw_frame;

enum {
    RAW_OBJECT_NONE = 0,        /* generated code; the address is the absolute one */
    RAW_OBJECT_MARKER = 0xffff, /* no code: the address is an enum raw_marker */
};

enum raw_marker {
    RAW_MARKER_CALLERS_UNKNOWN = 1, /* outermost frame of a walk that did not reach the root */
    RAW_MARKER_FRAMES_OMITTED = 2,  /* stands for the middle of a stack past RAW_MAX_DEPTH */
    RAW_MARKER_PAUSED = 3,          /* the whole stack of a sample taken during a pause */
    RAW_MARKER_WAKING = 4,          /* the whole stack of a sample of wakings */
};

enum { RAW_MAX_DEPTH = 8192, RAW_BUILD_ID_BYTES = 32 };

static inline raw_frame raw_frame_make(uint32_t object, uint64_t address)
{
    return (uint64_t)object << 48 | (address & ((1ULL << 48) - 1));
}

static inline uint32_t raw_frame_object(raw_frame frame)
{
    return (uint32_t)(frame >> 48);
}

static inline uint64_t raw_frame_address(raw_frame frame)
{
    return frame & ((1ULL << 48) - 1);
}

#endif
