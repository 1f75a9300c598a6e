#include "common/stream/address.h"

#include "common/base/access.h"
#include "common/base/decimal.h"

#include <sys/stat.h>
#include <unistd.h>

enum { LINK_BYTES = sizeof "/proc//fd/" + 2UL * DECIMAL_BYTES };

/* What follows the next colon. */
static const char *next_field(const char *text)
{
    while (*text && *text++ != ':')
        continue;
    return text;
}

/* False if the link leads elsewhere: the launcher may be gone, and its id another process's. */
static bool find_link(const char *address, char link[LINK_BYTES])
{
    const char *field = next_field(address);
    struct stat status = {0};
    size_t length = 0;

    for (; field[length] && field[length] != ':' && length < LINK_BYTES - 1; length++)
        link[length] = field[length];
    link[length] = '\0';
    return SYSCALL(newfstatat, AT_FDCWD, link, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_ino == decimal_get(address);
}

/* Makes a call that gives a negative errno, with the path and then with the link. */
static long try_both(const char *address, long (*call)(const char *path))
{
    long result = call(next_field(next_field(address)));
    char link[LINK_BYTES];

    return result < 0 && find_link(address, link) ? call(link) : result;
}

static long open_file(const char *path)
{
    return SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
}

static long check_file(const char *path)
{
    return check_access(path, R_OK | W_OK);
}

long raw_address_open(const char *address)
{
    return try_both(address, open_file);
}

bool raw_address_is_reachable(const char *address)
{
    return try_both(address, check_file) == 0;
}
