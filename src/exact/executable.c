#include "exact/executable.h"

#include "common/base/syscall.h"
#include "exact/origin.h"

#include <fcntl.h>

/* A line of /proc/self/maps, which starts "low-high rwxp". */
struct mapping {
    uintptr_t low, high;
    bool is_executable;
    enum { IN_LOW, IN_HIGH, IN_RIGHTS, IN_REST } field;
};

static struct mapping last_found;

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

bool is_executable(uintptr_t address)
{
    const struct origin *origin = origin_of(address);

    if ((address >= origin->text_low && address < origin->text_high) ||
        allows(&last_found, address))
        return true;
    long maps = SYSCALL(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        return true;
    last_found = find_mapping(maps, address);
    SYSCALL(close, maps);
    return allows(&last_found, address);
}

void executable_forget(uintptr_t start, uintptr_t end)
{
    if (start < last_found.high && end > last_found.low)
        last_found = (struct mapping){0};
}
