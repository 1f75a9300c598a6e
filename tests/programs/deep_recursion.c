/* Recurses 5000 frames deep (or argv[1]) and burns one second at the bottom.
 * A right profile shows all the time in bottom_work, under descend, under main,
 * counts descend once per sample, and says so if it shortened the stack. */
#include "burn.h"

NAMED void bottom_work(void)
{
    BURN(1000 * MS);
}

NAMED int descend(int remaining)
{
    volatile int one = 1; /* read after the call, so that the frame stays */
    if (remaining <= 1) {
        bottom_work();
        return one;
    }
    int below = descend(remaining - 1);
    return below + one;
}

int main(int argc, char **argv)
{
    printf("depth %d\n", descend(argc > 1 ? atoi(argv[1]) : 5000));
    return 0;
}
