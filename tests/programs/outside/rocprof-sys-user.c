#include <rocprofiler-systems/user.h>

int main(void)
{
    return rocprofsys_user_push_region("step") || rocprofsys_user_pop_region("step");
}
