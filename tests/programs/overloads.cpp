// Two functions of one name; the one that takes a double runs three times as long.
#include "burn.h"

namespace grid
{
NAMED void step(int)
{
    BURN(40 * MS);
}

NAMED void step(double)
{
    BURN(120 * MS);
}
} // namespace grid

int main()
{
    grid::step(1);
    grid::step(1.0);
    return 0;
}
