/* Runs `early` until 0.4 s of wall time have passed, `middle` until 0.8 s and `late` until 1.2 s,
 * in ranges of those names that last 10 ms each. */
#include "burn.h"

#include <rocprofiler-sdk-roctx/roctx.h>

#define PHASE(name)                                                   \
    static NAMED void name(int64_t end)                               \
    {                                                                 \
        for (int64_t now; (now = clock_ns(CLOCK_MONOTONIC)) < end;) { \
            roctxRangePush(#name);                                    \
            while (clock_ns(CLOCK_MONOTONIC) < now + 10 * MS)         \
                SPIN(50000);                                          \
            roctxRangePop();                                          \
        }                                                             \
    }

PHASE(early)
PHASE(middle)
PHASE(late)

int main(void)
{
    int64_t start = clock_ns(CLOCK_MONOTONIC);

    early(start + 400 * MS);
    middle(start + 800 * MS);
    late(start + 1200 * MS);
    return 0;
}
