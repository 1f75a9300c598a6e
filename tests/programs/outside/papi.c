#include <papi.h>

#ifndef SONDE_PAPI_H
#error "this is the system's papi.h"
#endif

int main(void)
{
    return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT;
}
