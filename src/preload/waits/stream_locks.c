/* A stream's lock is taken inside libc. For the calls that threads commonly make on a shared
 * stream, a lock that another thread holds is waited for here instead, where that can be timed. */
#include "preload/timed.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

/* glibc's own way to clean up after cancellation, which needs no unwinder's help. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int executes);

NEXT(flockfile);

static inline bool is_held(const FILE *stream)
{
    return __builtin_expect(stream && stream->_lock &&
                                __atomic_load_n((int *)stream->_lock, __ATOMIC_RELAXED) &&
                                !(stream->_flags & _IO_USER_LOCK),
                            0);
}

static void take(const char *name, const struct linked_frame *own, FILE *stream)
{
    struct wait_call call = {name, WAIT_MUTEX, own, (uintptr_t)stream, 0, 0};

    if (ftrylockfile(stream) == 0)
        return;
    wait_begin(&call);
    REAL(flockfile)(stream);
    wait_end(&call, 0);
}

static void unlock(void *stream)
{
    funlockfile(stream);
}

#define HOLDING(label, stream, statement)            \
    struct _pthread_cleanup_buffer cleanup;          \
    take(label, OWN_FRAME, stream);                  \
    _pthread_cleanup_push(&cleanup, unlock, stream); \
    statement;                                       \
    _pthread_cleanup_pop(&cleanup, true)

/* The rare case is apart, so that the common one is a test and a jump. */
#define WRAP_STREAM(label, type, name, stream, parameters, arguments)            \
    INTERPOSED type(name) parameters;                                            \
    NEXT(name);                                                                  \
    __attribute__((noinline)) static type locked_##name parameters               \
    {                                                                            \
        FILE *held = stream;                                                     \
        HOLDING(label, held, type result = REAL(name) arguments);                \
        return result;                                                           \
    }                                                                            \
    INTERPOSED type(name) parameters                                             \
    {                                                                            \
        return is_held(stream) ? locked_##name arguments : REAL(name) arguments; \
    }

// clang-format off
WRAP_STREAM("puts", int, puts, stdout, (const char *text), (text))
WRAP_STREAM("fputs", int, fputs, given, (const char *text, FILE *given), (text, given))
WRAP_STREAM("fwrite", size_t, fwrite, given,
            (const void *data, size_t size, size_t count, FILE *given), (data, size, count, given))
WRAP_STREAM("fflush", int, fflush, given, (FILE *given), (given))
WRAP_STREAM("fread", size_t, fread, given, (void *data, size_t size, size_t count, FILE *given),
            (data, size, count, given))
WRAP_STREAM("fgets", char *, fgets, given, (char *text, int size, FILE *given), (text, size, given))
WRAP_STREAM("vfprintf", int, vfprintf, given, (FILE *given, const char *format, va_list values),
            (given, format, values))
WRAP_STREAM("vfprintf", int, __vfprintf_chk, given,
            (FILE *given, int level, const char *format, va_list values),
            (given, level, format, values))
// clang-format on

INTERPOSED void flockfile(FILE *stream)
{
    if (is_held(stream))
        take("flockfile", OWN_FRAME, stream);
    else
        REAL(flockfile)(stream);
    __asm__ volatile(""); /* no tail call: it reads this frame */
}

#define WRAP_PRINT(label, name, stream, parameters, expression) \
    INTERPOSED int name parameters;                             \
    INTERPOSED int name parameters                              \
    {                                                           \
        FILE *held = stream;                                    \
        va_list values;                                         \
        int result;                                             \
                                                                \
        va_start(values, format);                               \
        if (is_held(held)) {                                    \
            HOLDING(label, held, result = expression);          \
        } else {                                                \
            result = expression;                                \
        }                                                       \
        va_end(values);                                         \
        return result;                                          \
    }

// clang-format off
WRAP_PRINT("printf", printf, stdout, (const char *format, ...), REAL(vfprintf)(held, format, values))
WRAP_PRINT("fprintf", fprintf, given, (FILE *given, const char *format, ...),
           REAL(vfprintf)(held, format, values))
WRAP_PRINT("printf", __printf_chk, stdout, (int level, const char *format, ...),
           REAL(__vfprintf_chk)(held, level, format, values))
WRAP_PRINT("fprintf", __fprintf_chk, given, (FILE *given, int level, const char *format, ...),
           REAL(__vfprintf_chk)(held, level, format, values))
// clang-format on
