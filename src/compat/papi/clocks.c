/* PAPI's clocks. Their cycles are time at the processor's top frequency. */
#include "runtime/core/clock.h"

#include <papi.h>

enum { NS_PER_US = 1000 };

static long long cycles_of(long long (*nanoseconds)(void))
{
    /* First, as the first call reads files. */
    long long mhz = PAPI_get_hardware_info()->cpu_max_mhz, ns = nanoseconds();

    return mhz ? ns / NS_PER_US * mhz + ns % NS_PER_US * mhz / NS_PER_US : ns;
}

long long PAPI_get_real_nsec(void)
{
    return (long long)clock_now();
}

long long PAPI_get_real_usec(void)
{
    return PAPI_get_real_nsec() / NS_PER_US;
}

long long PAPI_get_real_cyc(void)
{
    return cycles_of(PAPI_get_real_nsec);
}

long long PAPI_get_virt_nsec(void)
{
    return (long long)clock_read(CLOCK_THREAD_CPUTIME_ID);
}

long long PAPI_get_virt_usec(void)
{
    return PAPI_get_virt_nsec() / NS_PER_US;
}

long long PAPI_get_virt_cyc(void)
{
    return cycles_of(PAPI_get_virt_nsec);
}
