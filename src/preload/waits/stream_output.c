/* stdio's calls that write. */
#define __NO_INLINE__ 1 /* or the headers define some of these themselves */
#include "preload/waits/stream.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

#undef fwrite_unlocked

#define WRAP_OUTPUT(label, locks, type, name, file, size, is_done, parameters, arguments)  \
    WRAP_STREAM(label, WAIT_WRITE, locks, type, name, file, (size) <= stream_room(stream), \
                (is_done) ? (size) : 0, parameters, arguments)
#define WRAP_PUT(name, locks, file, ...) \
    WRAP_OUTPUT(#name, locks, int, name, file, 1, result != EOF, __VA_ARGS__)
#define WRAP_FWRITE(name, locks)                                            \
    WRAP_STREAM("fwrite", WAIT_WRITE, locks, size_t, name, given,           \
                size *count <= stream_room(stream), size * result,          \
                (const void *data, size_t size, size_t count, FILE *given), \
                (data, size, count, given))
#define WRAP_FLUSHING(name, parameters, arguments)                                       \
    WRAP_STREAM(#name, WAIT_WRITE, true, int, name, given, !stream_unwritten(stream), 0, \
                parameters, arguments)

// clang-format off
WRAP_PUT(fputc, true, given, (int byte, FILE *given), (byte, given))
WRAP_PUT(putc, true, given, (int byte, FILE *given), (byte, given))
WRAP_PUT(putchar, true, stdout, (int byte), (byte))
WRAP_PUT(fputc_unlocked, false, given, (int byte, FILE *given), (byte, given))
WRAP_PUT(putc_unlocked, false, given, (int byte, FILE *given), (byte, given))
WRAP_PUT(putchar_unlocked, false, stdout, (int byte), (byte))
/* What an inlined putc_unlocked calls when the buffer is full. */
WRAP_STREAM("putc_unlocked", WAIT_WRITE, false, int, __overflow, given, false, byte != EOF,
            (FILE *given, int byte), (given, byte))
WRAP_OUTPUT("fputs", true, int, fputs, given, strlen(text), result != EOF,
            (const char *text, FILE *given), (text, given))
WRAP_OUTPUT("fputs", false, int, fputs_unlocked, given, strlen(text), result != EOF,
            (const char *text, FILE *given), (text, given))
WRAP_OUTPUT("puts", true, int, puts, stdout, strlen(text) + 1, result != EOF, (const char *text),
            (text))
WRAP_FWRITE(fwrite, true)
WRAP_FWRITE(fwrite_unlocked, false)
WRAP_FLUSHING(fseek, (FILE *given, long offset, int whence), (given, offset, whence))
WRAP_FLUSHING(fseeko, (FILE *given, off_t offset, int whence), (given, offset, whence))
WRAP_FLUSHING(fseeko64, (FILE *given, off_t offset, int whence), (given, offset, whence))
// clang-format on

#define WRAP_FFLUSH(name, locks)                                            \
    NEXT(name);                                                             \
    INTERPOSED int name(FILE *stream)                                       \
    {                                                                       \
        if (!stream) {                                                      \
            TIMED("fflush", WAIT_WRITE, WAIT_NO_FILE, REAL(name)(NULL), 0); \
            return result;                                                  \
        }                                                                   \
        if (stream_is_quick(stream, !stream_unwritten(stream)))             \
            return REAL(name)(stream);                                      \
        STREAM_TIMED("fflush", WAIT_WRITE, locks, REAL(name)(stream), 0);   \
        return result;                                                      \
    }

WRAP_FFLUSH(fflush, true)
WRAP_FFLUSH(fflush_unlocked, false)

INTERPOSED int __vfprintf_chk(FILE *stream, int level, const char *format, va_list values);
INTERPOSED int __vprintf_chk(int level, const char *format, va_list values);
INTERPOSED int __fprintf_chk(FILE *stream, int level, const char *format, ...);
INTERPOSED int __printf_chk(int level, const char *format, ...);

NEXT(vfprintf);
NEXT(__vfprintf_chk);

enum { UNCHECKED = -1, LEAST_ROOM = 128 };

/* A format's length is not known beforehand, so the longest yet stands for it. */
static _Atomic size_t longest_print;

static inline int pass_on(FILE *stream, int level, const char *format, va_list values)
{
    return level == UNCHECKED ? REAL(vfprintf)(stream, format, values)
                              : REAL(__vfprintf_chk)(stream, level, format, values);
}

static void begin_print(struct stream_call *call, const char *name, uintptr_t site, FILE *stream,
                        bool locks)
{
    call->wait = (struct wait_call){name, WAIT_WRITE, site, (uintptr_t)stream->_fileno, 0, 0, NULL};
    stream_begin(call, stream, locks);
}

static size_t note_length(int result)
{
    size_t length = result > 0 ? (size_t)result : 0;

    if (length > atomic_load_explicit(&longest_print, memory_order_relaxed))
        atomic_store_explicit(&longest_print, length, memory_order_relaxed);
    return length;
}

static __attribute__((noinline)) int print_timed(const char *name, uintptr_t site, FILE *stream,
                                                 int level, const char *format, va_list values)
{
    struct stream_call call;

    begin_print(&call, name, site, stream, true);
    int result = pass_on(stream, level, format, values);
    stream_end(&call, note_length(result));
    return result;
}

/* For an untimed print that overflowed the buffer: its time is lost, but not its bytes. */
static __attribute__((noinline)) void count_overflow(const char *name, uintptr_t site, FILE *stream,
                                                     size_t held, size_t length)
{
    struct stream_call call;

    begin_print(&call, name, site, stream, false);
    call.held = held;
    stream_end(&call, length);
}

static inline __attribute__((always_inline)) int
print(const char *name, uintptr_t site, FILE *stream, int level, const char *format, va_list values)
{
    size_t room = stream_room(stream), held = stream_unwritten(stream);
    size_t longest = atomic_load_explicit(&longest_print, memory_order_relaxed);

    if (!stream_is_quick(stream, room > longest + LEAST_ROOM))
        return print_timed(name, site, stream, level, format, values);
    int result = pass_on(stream, level, format, values);
    if ((size_t)result > longest && note_length(result) > room)
        count_overflow(name, site, stream, held, (size_t)result);
    return result;
}

#define RETURN_PRINTED(name, stream, level)                        \
    va_list values;                                                \
    va_start(values, format);                                      \
    int result = print(name, SITE, stream, level, format, values); \
    va_end(values);                                                \
    return result

INTERPOSED int printf(const char *format, ...)
{
    RETURN_PRINTED("printf", stdout, UNCHECKED);
}

INTERPOSED int fprintf(FILE *stream, const char *format, ...)
{
    RETURN_PRINTED("fprintf", stream, UNCHECKED);
}

INTERPOSED int __printf_chk(int level, const char *format, ...)
{
    RETURN_PRINTED("printf", stdout, level);
}

INTERPOSED int __fprintf_chk(FILE *stream, int level, const char *format, ...)
{
    RETURN_PRINTED("fprintf", stream, level);
}

INTERPOSED int vprintf(const char *format, va_list values)
{
    return print("vprintf", SITE, stdout, UNCHECKED, format, values);
}

INTERPOSED int vfprintf(FILE *stream, const char *format, va_list values)
{
    return print("vfprintf", SITE, stream, UNCHECKED, format, values);
}

INTERPOSED int __vprintf_chk(int level, const char *format, va_list values)
{
    return print("vprintf", SITE, stdout, level, format, values);
}

INTERPOSED int __vfprintf_chk(FILE *stream, int level, const char *format, va_list values)
{
    return print("vfprintf", SITE, stream, level, format, values);
}
