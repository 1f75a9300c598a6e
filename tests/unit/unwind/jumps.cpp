/* Leaves frames by the other ways than return. */
#include "shapes.h"

#include <csetjmp>

namespace
{

struct cleanup {
    callback *visit;
    ~cleanup()
    {
        visit();
    }
};

std::jmp_buf landing;

NAMED void thrower()
{
    throw 1;
}

NAMED void with_cleanup(callback *visit)
{
    cleanup guard{visit};

    thrower();
}

NAMED void jumper(callback *visit)
{
    visit();
    std::longjmp(landing, 1); // NOLINT(cert-err52-cpp): it is what is tested
}

} // namespace

void run(callback *visit)
{
    try {
        with_cleanup(visit);
    } catch (int) {
        visit();
    }
    if (setjmp(landing) == 0) // NOLINT(cert-err52-cpp)
        jumper(visit);
    KEEP(0);
}
