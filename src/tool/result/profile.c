#include "tool/result/profile.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void profile_add_drop(struct profile *profile, const char *cause, uint64_t count)
{
    if (count == 0)
        return;
    VEC_EACH(drop, &profile->drops) {
        if (strcmp(drop->cause, cause) == 0) {
            drop->count += count;
            return;
        }
    }
    VEC_PUSH(&profile->drops, (struct drop){arena_string(&profile->text, cause), count});
}

void profile_add_note(struct profile *profile, const char *kind, const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    VEC_PUSH(&profile->notes,
             (struct note){arena_string(&profile->text, kind), arena_string(&profile->text, text)});
}

bool profile_is_perturbed(const struct profile *profile)
{
    VEC_EACH(note, &profile->notes)
        if (strcmp(note->kind, NOTE_PERTURBED) == 0)
            return true;
    return false;
}

void parallel_total_add(struct parallel_total *sum, const struct parallel_total *part)
{
    if (part->most_threads > sum->most_threads)
        sum->most_threads = part->most_threads;
    sum->instances += part->instances;
    sum->open_instances += part->open_instances;
    sum->wall_ns += part->wall_ns;
    sum->shares += part->shares;
    sum->work_ns += part->work_ns;
    sum->explicit_ns += part->explicit_ns;
    sum->implicit_ns += part->implicit_ns;
    sum->lock_ns += part->lock_ns;
    sum->imbalance_ns += part->imbalance_ns;
    sum->is_estimate |= part->is_estimate;
}

void profile_free(struct profile *profile)
{
    VEC_FREE(&profile->run.arguments);
    VEC_FREE(&profile->drops);
    VEC_FREE(&profile->notes);
    VEC_FREE(&profile->processes);
    VEC_FREE(&profile->threads);
    VEC_FREE(&profile->objects);
    VEC_FREE(&profile->files);
    VEC_FREE(&profile->functions);
    VEC_FREE(&profile->frames);
    VEC_FREE(&profile->locations);
    VEC_FREE(&profile->code);
    VEC_FREE(&profile->code_lines);
    VEC_FREE(&profile->code_labels);
    VEC_FREE(&profile->code_links);
    VEC_FREE(&profile->region_paths);
    VEC_FREE(&profile->region_timers);
    VEC_FREE(&profile->events);
    VEC_FREE(&profile->counts);
    VEC_FREE(&profile->weights);
    VEC_FREE(&profile->executions);
    VEC_FREE(&profile->roofs);
    VEC_FREE(&profile->ranks);
    VEC_FREE(&profile->mpi_calls);
    VEC_FREE(&profile->traffic);
    VEC_FREE(&profile->thread_times);
    VEC_FREE(&profile->waits);
    VEC_FREE(&profile->parallels);
    VEC_FREE(&profile->heaps);
    VEC_FREE(&profile->heap_totals);
    VEC_FREE(&profile->timeline);
    VEC_FREE(&profile->stacks);
    VEC_FREE(&profile->samples);
    arena_free(&profile->text);
    *profile = (struct profile){0};
}
