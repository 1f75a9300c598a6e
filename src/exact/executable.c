#include "exact/executable.h"

#include "common/base/syscall.h"
#include "exact/origin.h"
#include "runtime/core/aside.h"

#include <fcntl.h>

/* A line of /proc/self/maps, which starts "low-high rwxp". */
struct mapping {
    uintptr_t low, high;
    bool is_executable;
    enum { IN_LOW, IN_HIGH, IN_RIGHTS, IN_REST } field;
};

/* Reading the maps is slow, and a compiler at run time has code in many places. */
enum { KNOWN_MOST = 64 };
static struct mapping known[KNOWN_MOST];
static unsigned known_count;

static void parse(struct mapping *line, char letter)
{
    uintptr_t *number = line->field == IN_LOW ? &line->low : &line->high;

    if (line->field == IN_REST)
        return;
    if (letter == (line->field == IN_LOW ? '-' : ' '))
        line->field++;
    else if (line->field == IN_RIGHTS)
        line->is_executable |= letter == 'x';
    else
        *number = *number * 16 + (uintptr_t)(letter <= '9' ? letter - '0' : letter - 'a' + 10);
}

/* The first mapping that ends above the address, or an empty one. */
static struct mapping find_mapping(long maps, uintptr_t address)
{
    static char text[PAGE_BYTES];
    struct mapping line = {0};

    for (long size; (size = SYSCALL(read, maps, text, sizeof text)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (text[i] != '\n')
                parse(&line, text[i]);
            else if (line.high > address)
                return line;
            else
                line = (struct mapping){0};
        }
    }
    return line;
}

static bool allows(const struct mapping *mapping, uintptr_t address)
{
    return mapping->is_executable && address >= mapping->low && address < mapping->high;
}

void executable_add(uintptr_t start, size_t size)
{
    known[known_count++ % KNOWN_MOST] =
        (struct mapping){.low = start, .high = start + size, .is_executable = true};
}

/* Returns 1 or 0, or a negative errno. */
static long ask_kernel(void *place)
{
    uintptr_t address = (uintptr_t)place;
    long maps = SYSCALL(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);

    if (maps < 0)
        return maps;
    struct mapping found = find_mapping(maps, address);
    SYSCALL(close, maps);
    if (!allows(&found, address))
        return 0;
    executable_add(found.low, found.high - found.low);
    return 1;
}

bool is_executable(uintptr_t address)
{
    const struct origin *origin = origin_of(address);

    if (address >= origin->text_low && address < origin->text_high)
        return true;
    for (size_t i = 0; i < KNOWN_MOST; i++)
        if (allows(&known[i], address))
            return true;
    return run_aside(ask_kernel, (void *)address) != 0;
}

/* What lies below and above the range stays known. */
void executable_forget(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < KNOWN_MOST; i++) {
        struct mapping old = known[i];
        if (start >= old.high || end <= old.low)
            continue;
        known[i].high = start;
        if (end < old.high)
            executable_add(end, old.high - end);
    }
}
