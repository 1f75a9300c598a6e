/* stdio's calls that read. */
#define __NO_INLINE__ 1 /* or the headers define some of these themselves */
#include "preload/waits/stream.h"

#include <stdarg.h>
#include <string.h>

#undef fread_unlocked

/* Not memchr, in which a sanitizer would see a read of the buffer without its lock. */
static bool holds_byte(const FILE *stream, int byte)
{
    const uint64_t ones = UINT64_MAX / 255, pattern = ones * (unsigned char)byte;
    const volatile FILE *shared = stream;
    const char *at = shared->_IO_read_ptr, *end = shared->_IO_read_end;
    const char *buffer = shared->_IO_buf_base;
    size_t left = stream_distance(at, end);
    uint64_t word;

    /* Another thread may be moving the pointers, to a first buffer or to that of ungetc. */
    if (!buffer || at < buffer || end > shared->_IO_buf_end)
        return false;
    for (; left >= sizeof word; at += sizeof word, left -= sizeof word) {
        memcpy(&word, at, sizeof word);
        word ^= pattern;
        if ((word - ones) & ~word & ones << 7)
            return true;
    }
    while (left && at[left - 1] != (char)byte)
        left--;
    return left > 0;
}

/* Older than POSIX's getline are many of that name, with other parameters, in users' libraries. */
static bool is_getline_standard;

#define WRAP_INPUT(label, ...) WRAP_STREAM(label, WAIT_READ, __VA_ARGS__)
#define WRAP_GET(label, locks, name, file, ...) \
    WRAP_INPUT(label, locks, int, name, file, stream_unread(stream) > 0, result != EOF, __VA_ARGS__)
#define WRAP_FREAD(name, locks, ...)                                                         \
    WRAP_INPUT("fread", locks, size_t, name, given, (size * count) <= stream_unread(stream), \
               (size * result), __VA_ARGS__)
#define WRAP_FGETS(name, locks, ...)                                              \
    WRAP_INPUT("fgets", locks, char *, name, given,                               \
               (size_t)size <= stream_unread(stream) || holds_byte(stream, '\n'), \
               result ? strlen(result) : 0, __VA_ARGS__)
#define WRAP_GETLINE(name, file, end, ...)                                    \
    WRAP_INPUT("getline", true, ssize_t, name, file, holds_byte(stream, end), \
               result > 0 ? (size_t)result : 0, __VA_ARGS__)

// clang-format off
WRAP_GET("fgetc", true, fgetc, given, (FILE *given), (given))
WRAP_GET("getc", true, getc, given, (FILE *given), (given))
WRAP_GET("getchar", true, getchar, stdin, (void), ())
WRAP_GET("fgetc_unlocked", false, fgetc_unlocked, given, (FILE *given), (given))
WRAP_GET("getc_unlocked", false, getc_unlocked, given, (FILE *given), (given))
WRAP_GET("getchar_unlocked", false, getchar_unlocked, stdin, (void), ())
/* What an inlined getc_unlocked calls when the buffer is empty. */
WRAP_GET("getc_unlocked", false, __uflow, given, (FILE *given), (given))
WRAP_FREAD(fread, true, (void *data, size_t size, size_t count, FILE *given),
           (data, size, count, given))
WRAP_FREAD(fread_unlocked, false, (void *data, size_t size, size_t count, FILE *given),
           (data, size, count, given))
WRAP_FREAD(__fread_chk, true, (void *data, size_t room, size_t size, size_t count, FILE *given),
           (data, room, size, count, given))
WRAP_FREAD(__fread_unlocked_chk, false,
           (void *data, size_t room, size_t size, size_t count, FILE *given),
           (data, room, size, count, given))
WRAP_FGETS(fgets, true, (char *text, int size, FILE *given), (text, size, given))
WRAP_FGETS(fgets_unlocked, false, (char *text, int size, FILE *given), (text, size, given))
WRAP_FGETS(__fgets_chk, true, (char *text, size_t room, int size, FILE *given),
           (text, room, size, given))
WRAP_FGETS(__fgets_unlocked_chk, false, (char *text, size_t room, int size, FILE *given),
           (text, room, size, given))
WRAP_GETLINE(getline, is_getline_standard ? given : NULL, '\n',
             (char **text, size_t *room, FILE *given), (text, room, given))
WRAP_GETLINE(getdelim, given, end, (char **text, size_t *room, int end, FILE *given),
             (text, room, end, given))
WRAP_GETLINE(__getdelim, given, end, (char **text, size_t *room, int end, FILE *given),
             (text, room, end, given))
// clang-format on

__attribute__((constructor(102))) static void check_getline(void)
{
    is_getline_standard = REAL_IS_LIBCS(getline);
}

typedef int scanner(FILE *stream, const char *format, va_list values);

/* A scan does not say how much it read, so it is taken to have filled the buffer once at most. */
static int scan(scanner *real, uintptr_t site, FILE *stream, const char *format, va_list values)
{
    enum { LONGEST_USUAL = 256 };
    const char *next = stream->_IO_read_ptr, *end = stream->_IO_read_end;
    bool is_quick = stream_is_quick(stream, stream_unread(stream) > LONGEST_USUAL);
    struct wait_call call = {"scanf", WAIT_READ, site, (uintptr_t)stream->_fileno, 0, 0, NULL};

    if (!is_quick && stream->_fileno >= 0)
        wait_begin(&call);
    int result = real(stream, format, values);
    bool has_filled = stream->_IO_read_ptr < next || stream->_IO_read_end != end;
    if (is_quick && has_filled && stream->_fileno >= 0)
        wait_begin(&call);
    if (call.start_ns)
        wait_end(&call, has_filled ? stream_distance(stream->_IO_read_base, stream->_IO_read_end)
                                   : WAIT_NO_CALL);
    return result;
}

/* Each standard of C has its own set of symbols, which stdio.h would rename. */
#define SCAN_FROM(stream, real)                                  \
    va_list values;                                              \
    va_start(values, format);                                    \
    int result = scan(REAL(real), SITE, stream, format, values); \
    va_end(values);                                              \
    return result
#define WRAP_SCANS(set, prefix)                                                                  \
    INTERPOSED scanner set##_vfscanf __asm__(prefix "vfscanf");                                  \
    INTERPOSED int set##_fscanf(FILE *stream, const char *format, ...) __asm__(prefix "fscanf"); \
    INTERPOSED int set##_scanf(const char *format, ...) __asm__(prefix "scanf");                 \
    NEXT_AS(set##_vfscanf, prefix "vfscanf", "", "");                                            \
    int set##_vfscanf(FILE *stream, const char *format, va_list values)                          \
    {                                                                                            \
        return scan(REAL(set##_vfscanf), SITE, stream, format, values);                          \
    }                                                                                            \
    int set##_fscanf(FILE *stream, const char *format, ...)                                      \
    {                                                                                            \
        SCAN_FROM(stream, set##_vfscanf);                                                        \
    }                                                                                            \
    int set##_scanf(const char *format, ...)                                                     \
    {                                                                                            \
        SCAN_FROM(stdin, set##_vfscanf);                                                         \
    }

WRAP_SCANS(c89, "")
WRAP_SCANS(c99, "__isoc99_")
#if __GLIBC_PREREQ(2, 38)
WRAP_SCANS(c23, "__isoc23_")
#endif
