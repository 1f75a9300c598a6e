/* changed ROUNDS: a fixed amount of work in `untouched`, and ROUNDS thousand steps in `edited`.
 * With -DREGIONS each is a region, and takes that many microseconds of CPU time instead. */
#include "burn.h"

#ifdef REGIONS
#include <sonde.h>
#define WORK(name, amount) \
    SONDE_SCOPE(name);     \
    BURN((amount)*US)
#else
#define WORK(name, amount) SPIN((amount)*1000)
#endif

#ifndef UNTOUCHED
#define UNTOUCHED 1000
#endif

NAMED void untouched(void)
{
    WORK("steady", UNTOUCHED);
}

NAMED void edited(int64_t amount)
{
    WORK("moved", amount);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    untouched();
    edited(atoll(argv[1]));
    return 0;
}
