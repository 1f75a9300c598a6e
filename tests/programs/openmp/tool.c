/* An OMPT tool that keeps a value in each region's data word. At its end it prints how many
 * regions ended with their value, and how many threads began. */
#include <omp-tools.h>
#include <stdio.h>

static _Atomic int regions, threads;

static void on_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel)
{
    (void)task, (void)frame;
    parallel->value = 42;
}

static void on_end(ompt_data_t *parallel)
{
    regions += parallel->value == 42;
}

static void on_thread(void)
{
    threads++;
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");

    (void)device, (void)data;
    set(ompt_callback_parallel_begin, (ompt_callback_t)on_begin);
    set(ompt_callback_parallel_end, (ompt_callback_t)on_end);
    set(ompt_callback_thread_begin, on_thread);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
    printf("tool: %d regions, %d threads\n", regions, threads);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *library)
{
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};

    (void)version, (void)library;
    return &tool;
}
