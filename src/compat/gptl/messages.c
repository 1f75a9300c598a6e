#include "compat/gptl/messages.h"

#include "common/base/plain.h"
#include "compat/gptl/rank.h"
#include "compat/gptl/state.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

enum { PRINTED_MOST = 10, ABORT_STATUS = 255, TEXT_BYTES = 512 };

struct kind {
    const char *word;
    _Atomic uint64_t count;
};

static struct kind errors = {.word = "error"}, warnings = {.word = "warning"};

__attribute__((format(printf, 3, 0))) static void complain(struct kind *kind, const char *call,
                                                           const char *format, va_list arguments)
{
    uint64_t count = ++kind->count;
    int saved_errno = errno;
    char text[TEXT_BYTES];

    if (count > PRINTED_MOST)
        return;
    vsnprintf(text, sizeof text, format, arguments);
    flockfile(stderr);
    fprintf(stderr, "GPTL %s: %s: ", kind->word, call);
    plain_write(stderr, text);
    fputc('\n', stderr);
    if (count == PRINTED_MOST)
        fprintf(stderr, "GPTL: further %ss are counted, but not printed\n", kind->word);
    funlockfile(stderr);
    errno = saved_errno;
}

int gptl_error(const char *call, const char *format, ...)
{
    bool aborts = gptl_option(GPTLabort_on_error);
    va_list arguments;

    if (aborts)
        errors.count = 0; /* the last one is always printed */
    va_start(arguments, format);
    complain(&errors, call, format, arguments);
    va_end(arguments);
    if (aborts)
        exit(ABORT_STATUS);
    return -1;
}

void gptl_warn(const char *call, const char *format, ...)
{
    va_list arguments;

    if (gptl_option(GPTLonlyprint_rank0) && gptl_world_rank() > 0) {
        warnings.count++;
        return;
    }
    va_start(arguments, format);
    complain(&warnings, call, format, arguments);
    va_end(arguments);
}

void gptl_tell(const char *format, ...)
{
    int saved_errno = errno;
    va_list arguments;

    if (!gptl_option(GPTLverbose))
        return;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    errno = saved_errno;
}

bool gptl_check_name(const char *call, const char *name, size_t length)
{
    if (!name || length == 0)
        gptl_error(call, "the timer's name is null or empty");
    else if (length > GPTL_NAME_MOST)
        gptl_error(call, "the name \"%.*s...\" has %zu bytes; the limit is %d", GPTL_NAME_MOST,
                   name, length, GPTL_NAME_MOST);
    else
        return true;
    return false;
}

int gptl_null_error(const char *call)
{
    return gptl_error(call, "an argument is a null pointer");
}

void gptl_messages_reset(void)
{
    errors.count = warnings.count = 0;
}

static int count_of(const struct kind *kind)
{
    uint64_t count = kind->count;

    return count < INT_MAX ? (int)count : INT_MAX;
}

PUBLIC int GPTLnum_errors(void)
{
    return count_of(&errors);
}

PUBLIC int GPTLnum_warn(void)
{
    return count_of(&warnings);
}
