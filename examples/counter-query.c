/* Counts the cycles of a GPTL timer. Without hardware counters they are estimated from CPU time.
 *
 *     cc counter-query.c $(pkg-config --cflags --libs sonde-gptl) -o counter-query */
#include <gptl.h>
#include <stdio.h>

enum { ADDITIONS = 1000000, PLAUSIBLE_CYCLES_MOST = 100000000 };

int main(void)
{
    volatile double sum = 0; /* so that the compiler keeps every addition */
    long long cycles[1];
    int code;

    /* From here on, a call that fails says why and ends the program. */
    GPTLsetoption(GPTLabort_on_error, 1);
    GPTLevent_name_to_code("PAPI_TOT_CYC", &code);
    GPTLsetoption(code, 1);
    GPTLinitialize();

    GPTLstart("sum");
    for (int i = 0; i < ADDITIONS; i++)
        sum += i;
    GPTLstop("sum");

    GPTLquerycounters("sum", 0, cycles);
    printf("sum = %.0f after %d additions, in %lld cycles\n", sum, ADDITIONS, cycles[0]);
    GPTLfinalize();
    if (cycles[0] < 1 || cycles[0] > PLAUSIBLE_CYCLES_MOST) {
        fprintf(stderr, "counter-query: expected 1 to %d cycles\n", PLAUSIBLE_CYCLES_MOST);
        return 1;
    }
    return 0;
}
