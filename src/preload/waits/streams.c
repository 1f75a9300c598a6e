/* stdio moves data by system calls of its own, which no stand-in sees. But every kind of stream
 * reaches them through a table of functions, so the stand-ins go into those tables. A call that the
 * buffer serves then costs nothing, and no flush is missed, whatever has caused it. */
#include "preload/waits/streams.h"

#include "preload/patch.h"
#include "preload/redirect.h"
#include "preload/timed.h"
#include "runtime/core/recording.h"

#include <gnu/libc-version.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Places in a table, which are part of glibc's ABI. */
enum { READ_AT = 14, WRITE_AT = 15, CLOSE_AT = 17, TABLE_WORDS = 21 };

static ssize_t (*read_file)(FILE *stream, void *data, ssize_t size);
static ssize_t (*write_file)(FILE *stream, const void *data, ssize_t size);
static int (*close_file)(FILE *stream), (*close_pipe)(FILE *stream);

/* libc reads its own settings, such as the locale's, through streams that cannot be cancelled. To
 * name those would slow the start of nearly every program. */
static bool is_libcs_own(const FILE *stream)
{
    enum { NOT_CANCELLED = 2 };

    return stream->_flags2 & NOT_CANCELLED && (unsigned)stream->_fileno < LOW_DESCRIPTORS &&
           !low_descriptors[stream->_fileno];
}

static ssize_t read_stream(FILE *stream, void *data, ssize_t size)
{
    if (is_libcs_own(stream))
        return read_file(stream, data, size);
    TIMED(WAIT_STDIO_CALL, WAIT_READ, stream->_fileno, read_file(stream, data, size),
          result > 0 ? (uint64_t)result : 0);
    return result;
}

static ssize_t write_stream(FILE *stream, const void *data, ssize_t size)
{
    TIMED(WAIT_STDIO_CALL, WAIT_WRITE, stream->_fileno, write_file(stream, data, size),
          result > 0 ? (uint64_t)result : 0);
    return result;
}

static int close_file_stream(FILE *stream)
{
    wait_forget_file(stream->_fileno);
    return close_file(stream);
}

static int close_pipe_stream(FILE *stream)
{
    wait_forget_file(stream->_fileno);
    return close_pipe(stream);
}

static void *address_in(const struct dynamic *libc, const char *name)
{
    const Elf64_Sym *symbol = dynamic_find(libc, name, "");

    return symbol ? dynamic_address(libc, symbol) : NULL;
}

/* Only two of the tables have names. The others lie near them, and have the same functions. */
static void change_tables(void **first, void **end)
{
    for (void **table = first; table + TABLE_WORDS <= end; table++) {
        if (table[READ_AT] != (void *)read_file || table[WRITE_AT] != (void *)write_file)
            continue;
        table[READ_AT] = (void *)read_stream;
        table[WRITE_AT] = (void *)write_stream;
        if (table[CLOSE_AT] == (void *)close_file)
            table[CLOSE_AT] = (void *)close_file_stream;
        else if (close_pipe && table[CLOSE_AT] == (void *)close_pipe)
            table[CLOSE_AT] = (void *)close_pipe_stream;
    }
}

void streams_watch(const struct dynamic *libc, bool is_sealed)
{
    void **table = address_in(libc, "_IO_file_jumps");
    const Elf64_Phdr *relocated = segment_after(libc->map, PT_GNU_RELRO, NULL);
    void **first = relocated ? (void **)(libc->map->l_addr + relocated->p_vaddr) : NULL;
    void **end = relocated ? first + relocated->p_memsz / sizeof *first : NULL;
    struct patch patch;

    if (table && table[READ_AT] != address_in(libc, "_IO_file_read"))
        return; /* a twin's constructor finds the preload's stand-ins there */
    if (!table || table < first || table >= end ||
        (is_sealed && !patch_begin(&patch, libc->map, table))) {
        redirect_note_failure();
        return;
    }
    read_file = table[READ_AT];
    write_file = table[WRITE_AT];
    close_file = table[CLOSE_AT];
    close_pipe = address_in(libc, "_IO_proc_close");
    change_tables(first, end);
    if (is_sealed)
        patch_end(&patch);
}

__attribute__((constructor(102))) static void watch_own_streams(void)
{
    struct dynamic libc = is_recording() ? next_libc() : (struct dynamic){0};

    if (libc.map)
        streams_watch(&libc, true);
}

INTERPOSED int __vdprintf_chk(int file, int level, const char *format, va_list values);
INTERPOSED int __dprintf_chk(int file, int level, const char *format, ...);
NEXT(vdprintf);
NEXT(__vdprintf_chk);

/* From glibc 2.37 on, dprintf makes no stream. */
static int print_to(const struct linked_frame *own, int file, int level, const char *format,
                    va_list values)
{
    struct wait_call call = {"dprintf", WAIT_WRITE, own, (uintptr_t)file, 0, 0};

    if (strcmp(gnu_get_libc_version(), "2.37") >= 0)
        wait_begin(&call);
    int result = level < 0 ? REAL(vdprintf)(file, format, values)
                           : REAL(__vdprintf_chk)(file, level, format, values);
    wait_end(&call, result > 0 ? (uint64_t)result : 0);
    return result;
}

#define WRAP_DPRINTF(name, list_name, level, ...)                      \
    INTERPOSED int name(__VA_ARGS__, ...)                              \
    {                                                                  \
        va_list values;                                                \
                                                                       \
        va_start(values, format);                                      \
        int result = print_to(OWN_FRAME, file, level, format, values); \
        va_end(values);                                                \
        return result;                                                 \
    }                                                                  \
    INTERPOSED int list_name(__VA_ARGS__, va_list values)              \
    {                                                                  \
        int result = print_to(OWN_FRAME, file, level, format, values); \
        __asm__ volatile(""); /* no tail call: it reads this frame */  \
        return result;                                                 \
    }

WRAP_DPRINTF(dprintf, vdprintf, -1, int file, const char *format)
WRAP_DPRINTF(__dprintf_chk, __vdprintf_chk, level, int file, int level, const char *format)
