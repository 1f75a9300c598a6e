#include <sonde.h>

int main(void)
{
    struct sonde_region region;

    return sonde_begin("step") || sonde_end("step") ||
           sonde_query("step", SONDE_THIS_THREAD, &region, sizeof region) || region.calls != 1;
}
