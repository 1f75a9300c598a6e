// Overloads, names that differ only beyond GPTL's limit, and exceptions.
#define APART __attribute__((noinline)) static

namespace
{
volatile int sink;
}

namespace shapes
{
APART void area(int)
{
    sink = 1;
}
APART void area(double)
{
    sink = 2;
}
} // namespace shapes

namespace a_namespace_whose_name_is_so_long_that_nothing_else_fits_in_the_limit
{
APART void first()
{
    sink = 3;
}
APART void second()
{
    sink = 4;
}
} // namespace a_namespace_whose_name_is_so_long_that_nothing_else_fits_in_the_limit

APART void thrower()
{
    throw 1;
}
APART void middle()
{
    thrower();
}

extern "C" void subject()
{
    for (int i = 0; i < 200; i++) {
        try {
            middle();
        } catch (int) {
            shapes::area(i);
        }
    }
    shapes::area(1.0);
    a_namespace_whose_name_is_so_long_that_nothing_else_fits_in_the_limit::first();
    a_namespace_whose_name_is_so_long_that_nothing_else_fits_in_the_limit::second();
}
