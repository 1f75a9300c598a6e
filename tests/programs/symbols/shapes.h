/* Shared by shapes.c and other.c. A comment "@NAME" marks a line for the tests. */
extern volatile unsigned long sink;

static inline __attribute__((always_inline)) void innermost(unsigned long value)
{
    sink = sink * 31 + value; /* @innermost */
}

static inline __attribute__((always_inline, artificial)) void wrapper(unsigned long value)
{
    sink ^= value;
}

void other(unsigned long count);
