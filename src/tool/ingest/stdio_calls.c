#include "tool/ingest/stdio_calls.h"

#include "common/base/alloc.h"

#include <string.h>

/* libc has several names for each, and many end in a jump to another. The first match counts. */
static const char *call_of(const char *function)
{
    static const struct {
        const char *part, *call;
    } known[] = {
        {"dprintf", "dprintf"}, {"wprintf", "wprintf"}, {"printf", "printf"},
        {"wscanf", "wscanf"},   {"scanf", "scanf"},     {"fputws", "fputws"},
        {"fgetws", "fgetws"},   {"putwc", "putwc"},     {"getwc", "getwc"},
        {"fputs", "fputs"},     {"puts", "puts"},       {"fwrite", "fwrite"},
        {"fread", "fread"},     {"fgets", "fgets"},     {"getdelim", "getline"},
        {"flush", "fflush"},    {"fclose", "fclose"},   {"freopen", "freopen"},
        {"seek", "fseek"},      {"rewind", "rewind"},   {"exit", "exit"},
        {"perror", "perror"},   {"putc", "putc"},       {"getc", "getc"},
        {"overflow", "putc"},   {"uflow", "getc"},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strstr(function, known[i].part))
            return known[i].call;
    return NULL;
}

/* The stack then ends in that function. */
static void name_by_outermost(const struct profile *profile, struct wait_total *wait)
{
    for (uint32_t stack = wait->stack; stack != NONE; stack = profile->stacks.items[stack].parent) {
        const struct function *function =
            &profile->functions
                 .items[profile_holder(profile, profile->stacks.items[stack].location)];
        const char *call = call_of(function->name);

        if (strncmp(profile->objects.items[function->object].name, "libc.", strlen("libc.")) != 0)
            break;
        if (call) {
            wait->call = call;
            wait->stack = stack;
        }
    }
}

void stdio_calls_name(struct profile *profile)
{
    VEC_EACH(wait, &profile->waits)
        if (strcmp(wait->call, WAIT_STDIO_CALL) == 0)
            name_by_outermost(profile, wait);
}
