/* cmocka's skip() takes no reason. The test runner reports what a test printed before it. */
#ifndef SONDE_TESTS_SKIP_H
#define SONDE_TESTS_SKIP_H

#include <stdio.h>

#define skip_because(reason) \
    do {                     \
        puts(reason);        \
        skip();              \
    } while (0)

#endif
