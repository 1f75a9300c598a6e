/* glibc's stdio reads and writes by calls of its own, which no stand-in sees. So a stdio call is
 * timed when the stream's buffer cannot serve it, and its bytes are those that passed between the
 * buffer and the file. */
#ifndef SONDE_PRELOAD_STREAM_H
#define SONDE_PRELOAD_STREAM_H

#include "preload/timed.h"

#include <pthread.h>
#include <stdio.h>

struct stream_call {
    struct wait_call wait;
    FILE *stream;
    size_t held; /* in the buffer, at the start */
    bool is_locked;
    struct _pthread_cleanup_buffer cleanup;
};

static inline size_t stream_distance(const char *from, const char *to)
{
    return to > from ? (size_t)(to - from) : 0;
}

/* 0 for a stream that is flushed at each line, or has no buffer. */
static inline size_t stream_room(const FILE *stream)
{
    return stream_distance(stream->_IO_write_ptr, stream->_IO_write_end);
}

static inline size_t stream_unwritten(const FILE *stream)
{
    return stream_distance(stream->_IO_write_base, stream->_IO_write_ptr);
}

static inline size_t stream_unread(const FILE *stream)
{
    return stream_distance(stream->_IO_read_ptr, stream->_IO_read_end);
}

/* Whether a call needs no timing, given whether the buffer can serve it now. That can change
 * while another thread holds the stream. */
static inline bool stream_is_quick(const FILE *stream, bool is_served)
{
    return is_served &&
           (!stream->_lock || !__atomic_load_n((int *)stream->_lock, __ATOMIC_RELAXED));
}

/* `locks` is whether the call itself takes the stream's lock. */
void stream_begin(struct stream_call *call, FILE *stream, bool locks);
/* `passed` is the number of bytes that the program gave or got. */
void stream_end(struct stream_call *call, size_t passed);

/* Evaluates `expression` as a timed call, into a new variable `result` that `passed` may use. */
#define STREAM_TIMED(label, kind, locks, expression, passed)                \
    struct stream_call timed;                                               \
    timed.wait = (struct wait_call)WAIT_CALL(label, kind, stream->_fileno); \
    stream_begin(&timed, stream, locks);                                    \
    __auto_type result = expression;                                        \
    stream_end(&timed, passed)

/* A call whose `file` is NULL is only passed on. */
#define WRAP_STREAM(label, kind, locks, type, name, file, is_served, passed, parameters, \
                    arguments)                                                           \
    INTERPOSED type(name) parameters;                                                    \
    NEXT(name);                                                                          \
    INTERPOSED type(name) parameters                                                     \
    {                                                                                    \
        FILE *stream = file;                                                             \
                                                                                         \
        if (!stream || stream_is_quick(stream, is_served))                               \
            return REAL(name) arguments;                                                 \
        STREAM_TIMED(label, kind, locks, REAL(name) arguments, passed);                  \
        return result;                                                                   \
    }

#endif
