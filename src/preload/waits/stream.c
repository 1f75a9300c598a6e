/* Timing a stdio call, and the calls that open and close streams. */
#include "preload/waits/stream.h"

#include <sys/single_threaded.h>

/* glibc's own way to clean up after cancellation, which needs no unwinder's help. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int executes);

static void unlock(void *stream)
{
    funlockfile(stream);
}

static size_t held_by(const struct stream_call *call)
{
    return call->wait.kind == WAIT_READ ? stream_unread(call->stream)
                                        : stream_unwritten(call->stream);
}

void stream_begin(struct stream_call *call, FILE *stream, bool locks)
{
    call->stream = stream;
    if (stream->_fileno >= 0)
        wait_begin(&call->wait);
    /* Only under the lock is the buffer's change this call's own. */
    call->is_locked = call->wait.start_ns && locks && !__libc_single_threaded &&
                      !(stream->_flags & _IO_USER_LOCK);
    if (call->is_locked) {
        flockfile(stream);
        _pthread_cleanup_push(&call->cleanup, unlock, stream);
    }
    call->held = held_by(call);
}

void stream_end(struct stream_call *call, size_t passed)
{
    size_t held = held_by(call);
    size_t gained = passed + (call->wait.kind == WAIT_READ ? held : call->held);
    size_t kept = call->wait.kind == WAIT_READ ? call->held : held;

    if (call->is_locked) {
        _pthread_cleanup_pop(&call->cleanup, false);
        funlockfile(call->stream);
    }
    wait_end(&call->wait, gained > kept ? gained - kept : WAIT_NO_CALL);
}

static void forget(int file)
{
    if (file >= 0)
        wait_forget_files((unsigned)file, (unsigned)file);
}

static FILE *end_open(struct wait_call *call, FILE *stream)
{
    if (stream) {
        forget(stream->_fileno);
        call->object = (uintptr_t)stream->_fileno;
    }
    wait_end(call, 0);
    return stream;
}

#define WRAP_OPEN(label, name, parameters, arguments)                      \
    NEXT(name);                                                            \
    INTERPOSED FILE *name parameters                                       \
    {                                                                      \
        struct wait_call call = WAIT_CALL(label, WAIT_OPEN, WAIT_NO_FILE); \
                                                                           \
        wait_begin(&call);                                                 \
        return end_open(&call, REAL(name) arguments);                      \
    }

// clang-format off
WRAP_OPEN("fopen", fopen, (const char *path, const char *mode), (path, mode))
WRAP_OPEN("fopen", fopen64, (const char *path, const char *mode), (path, mode))
WRAP_OPEN("freopen", freopen, (const char *path, const char *mode, FILE *old), (path, mode, old))
WRAP_OPEN("freopen", freopen64, (const char *path, const char *mode, FILE *old), (path, mode, old))
// clang-format on

NEXT(fclose);
NEXT(pclose);

INTERPOSED int fclose(FILE *stream)
{
    int file = stream->_fileno;
    size_t unwritten = stream_unwritten(stream);
    struct wait_call call = WAIT_CALL("fclose", WAIT_WRITE, file);

    if (file >= 0 && unwritten)
        wait_begin(&call);
    forget(file);
    int result = REAL(fclose)(stream);
    forget(file);
    wait_end(&call, result == 0 ? unwritten : 0);
    return result;
}

INTERPOSED int pclose(FILE *stream)
{
    int file = stream->_fileno;

    forget(file);
    TIMED("pclose", WAIT_CHILD, 0, REAL(pclose)(stream), 0);
    forget(file);
    return result;
}
