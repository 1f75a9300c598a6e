#include "compat/gptl/process.h"

#include "compat/gptl/messages.h"
#include "compat/gptl/threads.h"

#include <stdlib.h>

static bool is_first_with(const struct gptl_process *process, int index, const char *name)
{
    while (index-- > 0)
        if (gptl_thread_find(&process->threads[index], name))
            return false;
    return true;
}

static void add_sum(struct gptl_process *process, int first_index, const char *name)
{
    struct gptl_timer *sum = &process->sums[process->name_count++];

    sum->name = name;
    for (int index = first_index; index < process->thread_count; index++) {
        const struct gptl_timer *timer = gptl_thread_find(&process->threads[index], name);
        if (timer)
            gptl_totals_add(&sum->totals, &timer->totals);
    }
}

bool gptl_process_read(struct gptl_process *process)
{
    int count = gptl_thread_count();
    size_t timer_count = 0;
    const char *left_running = region_give_up_left_open();

    if (left_running)
        gptl_warn("GPTLpr", "\"%s\" was left running and started again; its later calls are timed",
                  left_running);
    *process = (struct gptl_process){.threads = calloc(count, sizeof(struct gptl_thread))};
    if (!process->threads)
        return false;
    process->thread_count = count;
    for (int index = 0; index < count; index++) {
        if (!gptl_thread_read(&process->threads[index], index))
            return false;
        timer_count += process->threads[index].timer_count;
        process->has_crossed |= process->threads[index].has_crossed;
    }
    if (!(process->sums = calloc(timer_count + 1, sizeof *process->sums)))
        return false;
    for (int index = 0; index < count; index++) {
        const struct gptl_thread *thread = &process->threads[index];
        for (size_t i = 0; i < thread->timer_count; i++)
            if (is_first_with(process, index, thread->timers[i].name))
                add_sum(process, index, thread->timers[i].name);
    }
    return true;
}

void gptl_process_free(struct gptl_process *process)
{
    for (int index = 0; index < process->thread_count; index++)
        gptl_thread_free(&process->threads[index]);
    free(process->threads);
    free(process->sums);
}
