/* Each program here runs as PROGRAM MODE [fixed]: a planted fault, or the same with its remedy. */
#include "../burn.h"

#include <string.h>

static const char *mode;
static int is_fixed;

static inline int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static inline void read_mode(int argc, char **argv)
{
    CHECK(argc >= 2);
    mode = argv[1];
    is_fixed = argc > 2;
}
