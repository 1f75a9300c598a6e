/* drifting STEP AMOUNT: spends 40 ms in `untouched` and AMOUNT ms in `edited`, on a machine that
 * takes 40% less time from run number STEP on. The runs are counted in the file `runs`. */
#include "burn.h"

NAMED void untouched(int64_t ns)
{
    BURN(ns);
}

NAMED void edited(int64_t ns)
{
    BURN(ns);
}

int main(int argc, char **argv)
{
    FILE *runs = fopen("runs", "a");

    CHECK(argc == 3 && runs && fputc('.', runs) != EOF && fflush(runs) == 0);
    int64_t unit = ftell(runs) > atoll(argv[1]) ? 600 * US : MS;
    untouched(40 * unit);
    edited(atoll(argv[2]) * unit);
    return fclose(runs);
}
