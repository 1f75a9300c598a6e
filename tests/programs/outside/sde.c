#include <sde_lib.h>

int main(void)
{
    papi_handle_t library = papi_sde_init("outside");

    return !library || papi_sde_shutdown(library);
}
