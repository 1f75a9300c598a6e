#include <rocprofiler-sdk-roctx/roctx.h>

int main(void)
{
    return roctxRangePush("step") != 0 || roctxRangePop() != 0 || roctxRangePop() >= 0;
}
