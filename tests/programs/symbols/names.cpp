// The kinds of C++ function whose names need care. A comment "@NAME" marks a line for the tests.
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#define APART __attribute__((noinline))

volatile double sink;

namespace physics
{
struct Grid {
    APART Grid()
    {
        sink = 1;
    }
    APART void step(int count) const
    {
        sink = sink + count;
    }
    APART void step(double time) const
    {
        sink = sink * time;
    }
    APART double operator()(int at) const
    {
        return sink - at;
    }
};

template <typename T> APART T sum(const std::vector<T> &values)
{
    T total = 0;
    for (T value : values)
        total += value;
    return total;
}
} // namespace physics

namespace
{
struct Hidden {
    __attribute__((always_inline)) void poke(const char *text)
    {
        sink = *text;
    }
};

APART void overloaded(int value)
{
    sink = value + 7;
}

APART void overloaded(const std::string &text)
{
    Hidden().poke(text.c_str());
}
} // namespace

int main(int count, char **words)
{
    physics::Grid grid;
    grid.step(count);
    grid.step(count * 0.5);
    std::vector<double> values(count, grid(count));
    sink = physics::sum(values) + static_cast<double>(physics::sum(std::vector<long>(count)));
    overloaded(count);
    overloaded(words[0]);
    auto apart = [](int value) APART { sink = value * 3; }; // @apart
    auto inlined = [](int value) { sink = value * 5; };     // @inlined
    apart(count);
    inlined(count);
    std::sort(values.begin(), values.end(), std::greater<>());
}
