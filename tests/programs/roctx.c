/* Uses ROCTx and the older user API, and checks what they return. Of its CPU time, `shown` and
 * `other_shown` have 60 ms each; `hidden` has 120 ms, all of it paused. No region or mark whose
 * name starts with "hidden" is kept. */
#include "burn.h"

#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <rocprofiler-systems/user.h>
#include <string.h>

static NAMED void shown(void)
{
    BURN(60 * MS);
}

static NAMED void other_shown(void)
{
    BURN(60 * MS);
}

static NAMED void hidden(void)
{
    BURN(60 * MS);
}

static void *other_thread(void *range)
{
    CHECK(roctxRangePop() < 0);
    CHECK(roctxNameOsThread("helper") == 0);
    CHECK(roctxRangePush("other") == 0);
    other_shown();
    CHECK(roctxRangePop() == 0);
    roctxRangeStop(*(roctx_range_id_t *)range);
    return NULL;
}

static void use_ranges(void)
{
    char name[] = "outer";

    CHECK(roctxRangePop() < 0);
    CHECK(roctxRangePush(name) == 0);
    name[0] = 'X';
    for (int i = 0; i < 3; i++)
        CHECK(roctxRangePush("a|b\n") == 1 && roctxRangePop() == 1);
    roctxMark("mark");
    shown();

    CHECK(roctxProfilerPause(0) == 0);
    CHECK(roctxRangePush("hidden range") == 1);
    roctxMark("hidden mark");
    roctxRangeStop(roctxRangeStart("hidden span"));
    hidden();
    CHECK(roctxProfilerResume(0) == 0);
    CHECK(roctxRangePop() == 1);
    CHECK(roctxRangePop() == 0);
}

static void pause_one_thread(void)
{
    roctx_range_id_t range = roctxRangeStart("span");
    roctx_thread_id_t self;
    pthread_t thread;

    CHECK(roctxGetThreadId(&self) == 0 && roctxGetThreadId(NULL) != 0);
    CHECK(roctxProfilerPause(self) == 0);
    CHECK(pthread_create(&thread, NULL, other_thread, &range) == 0);
    hidden();
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(roctxProfilerResume(self) == 0);
}

static void use_the_older_api(void)
{
    for (int i = 0; i < 40; i++)
        CHECK(rocprofsys_user_push_region("deep") == 0);
    CHECK(rocprofsys_user_stop_thread_trace() == 0);
    CHECK(rocprofsys_user_push_region("hidden region") == 0);
    CHECK(rocprofsys_user_start_thread_trace() == 0);
    CHECK(rocprofsys_user_pop_region("hidden region") == 0);
    CHECK(rocprofsys_user_stop_trace() == 0);
    for (int i = 0; i < 40; i++)
        CHECK(rocprofsys_user_pop_annotated_region("deep", NULL, 0) == 0);
    CHECK(rocprofsys_user_start_trace() == 0);
    CHECK(rocprofsys_user_pop_region("deep") == ROCPROFSYS_USER_ERROR_BAD_VALUE);
    CHECK(rocprofsys_user_push_region(NULL) == 2);
    CHECK(strcmp(rocprofsys_user_error_string(0), "Success") == 0);
    CHECK(rocprofsys_user_error_string(-1) != NULL);
}

int main(void)
{
    use_ranges();
    pause_one_thread();
    use_the_older_api();
    return 0;
}
