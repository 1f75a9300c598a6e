/* Makes the GPTL call on each line of stdin, "CALL [NAME|NUMBER] [NUMBER]", and prints "= RESULT
 * VALUE..." for it. A name may hold %XX for a byte; NULL is the null pointer. */
#include <errno.h>
#include <gptl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char call[32], word[1024], values[256];
static double number;
static int handle;

#define IS(text) (strcmp(call, text) == 0)
#define SHOW(...) snprintf(values, sizeof values, __VA_ARGS__)

static const char *decode(char *text)
{
    char *out = text;
    unsigned byte;

    for (const char *in = text; *in; in++) {
        if (sscanf(in, "%%%2x", &byte) == 1) {
            *out++ = (char)byte;
            in += 2;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return strcmp(text, "NULL") == 0 ? NULL : text;
}

static int burn(double seconds)
{
    clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);

    while (clock() < end)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    return 0;
}

static int grow(size_t megabytes)
{
    static volatile char *memory;

    memory = malloc(megabytes << 20);
    for (size_t at = 0; memory && at < megabytes << 20; at += 4096)
        memory[at] = 1;
    return memory ? 0 : -1;
}

static int ask(const char *name, int t)
{
    int result = 99, count = 0, is_running = 0;
    double a = 0, b = 0, c = 0;
    float size = 0, resident = 0;
    char buffer[80] = "##########";

    if (IS("query")) {
        result = GPTLquery(name, t, &count, &is_running, &a, &b, &c, NULL, 0);
        SHOW("%d %d %.9f %.9f %.9f", count, is_running, a, b, c);
    } else if (IS("get_count") || IS("get_nregions")) {
        result = IS("get_count") ? GPTLget_count(name, t, &count) : GPTLget_nregions(t, &count);
        SHOW("%d", count);
    } else if (IS("get_wallclock") || IS("get_wallclock_latest")) {
        result = (IS("get_wallclock") ? GPTLget_wallclock : GPTLget_wallclock_latest)(name, t, &a);
        SHOW("%.9f", a);
    } else if (IS("get_threadwork") || IS("stamp")) {
        result = IS("stamp") ? GPTLstamp(&a, &b, &c) : GPTLget_threadwork(name, &a, &b);
        SHOW("%.9f %.9f %.9f", a, b, c);
    } else if (IS("get_regionname")) {
        result = GPTLget_regionname(0, atoi(word), buffer, t);
        SHOW("%s", buffer);
    } else if (IS("get_memusage") || IS("get_procsiz")) {
        result = IS("get_memusage") ? GPTLget_memusage(&size) : GPTLget_procsiz(&size, &resident);
        SHOW("%f %f", size, resident);
    }
    return result;
}

static int perform(const char *name)
{
#define TRY(function, ...) \
    if (IS(#function))     \
    return GPTL##function(__VA_ARGS__)
    TRY(setoption, atoi(word), (int)number);
    TRY(setutr, atoi(word));
    TRY(initialize, );
    TRY(finalize, );
    TRY(start, name);
    TRY(stop, name);
    TRY(init_handle, name, &handle);
    TRY(start_handle, name, &handle);
    TRY(stop_handle, name, &handle);
    TRY(startstop_val, name, number);
    TRY(enable, );
    TRY(disable, );
    TRY(reset, );
    TRY(reset_timer, name);
    TRY(pr, atoi(word));
    TRY(pr_file, name);
    TRY(print_memusage, name);
    TRY(print_rusage, name);
    TRY(num_errors, );
    TRY(num_warn, );
    if (IS("clear_handle"))
        return handle = 0;
    if (IS("sleep"))
        return usleep((useconds_t)(1e6 * strtod(word, NULL)));
    if (IS("burn"))
        return burn(strtod(word, NULL));
    if (IS("grow"))
        return grow((size_t)atoi(word));
    return ask(name, (int)number);
}

int main(void)
{
    char line[2048];

    while (fgets(line, sizeof line, stdin)) {
        *word = *values = '\0';
        number = -1;
        sscanf(line, "%31s %1023s %lf", call, word, &number);
        const char *name = decode(word);
        errno = EDOM;
        int result = perform(name);
        if (errno != EDOM)
            return 3;
        printf("= %d %s\n", result, values);
    }
    return 0;
}
