// Publishes through the C++ wrapper, and from Fortran, and prints what PAPI reads.
#include <papi.h>
#include <sde_lib.hpp>
#include <string>

extern "C" void fortran_work();

int main()
{
    papi_sde::PapiSde sde("Lib");
    int narrow = -4, set = PAPI_NULL;
    long long values[5];

    sde.register_counter("narrow", PAPI_SDE_INSTANT, narrow);
    auto *counter = sde.create_counter("created", PAPI_SDE_DELTA);
    auto *recorder = sde.create_recorder("series", sizeof(double), papi_sde_compare_double);
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    for (const char *name :
         {"Lib::narrow", "Lib::created", "Lib::series:CNT", "F::steps", "F::made"})
        PAPI_add_named_event(set, (std::string("sde:::") + name).c_str());
    PAPI_start(set);
    ++*counter;
    *counter += 5;
    recorder->record(1.5);
    fortran_work();
    PAPI_stop(set, values);
    for (long long value : values)
        printf("%lld ", value);
}
