// Loops with known trip counts and FLOPs. The argument is how often each kernel is called.
#include <cstdlib>
#include <vector>

volatile int length = 1024, sink;

template <typename T> __attribute__((noinline)) void axpy(int n, T a, const T *x, T *y)
{
    for (int i = 0; i < n; i++) // axpy starts
        y[i] += a * x[i];       // axpy ends
}

int main(int argc, char **argv)
{
    std::vector<double> x(length), y(length);

    for (long calls = argc > 1 ? std::atol(argv[1]) : 0; calls > 0; calls--)
        axpy<double>(length, argc + 0.5, x.data(), y.data());
    sink = static_cast<int>(y[0]);
}
