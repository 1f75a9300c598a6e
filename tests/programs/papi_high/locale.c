/* Reports 1.5 through GPTL and a PAPI region, and then prints it in the user's locale. */
#include <gptl.h>
#include <locale.h>
#include <papi.h>
#include <sde_lib.h>
#include <stdio.h>

int main(void)
{
    static double real;

    setlocale(LC_NUMERIC, "");
    papi_sde_register_counter(papi_sde_init("lib"), "real", PAPI_SDE_DELTA, PAPI_SDE_double, &real);
    PAPI_hl_region_begin("region");
    real = 1.5;
    PAPI_hl_region_end("region");
    GPTLinitialize();
    GPTLstartstop_val("timer", real);
    GPTLpr(0);
    printf("%g\n", real);
    return 0;
}
