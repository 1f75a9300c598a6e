#include "runtime/counters/sde/readers.h"

#include "common/base/syscall.h"
#include "runtime/counters/sde/event.h"

#include <time.h>

enum { NAP_NS = 50000, MOST_NAPS = 10000 };

static struct sde_reader *_Atomic readers;
static _Atomic int visitors;

struct sde_reader *sde_reader_claim(void)
{
    struct sde_reader *reader;

    for (reader = readers; reader; reader = reader->next)
        if (!reader->is_claimed && !atomic_exchange(&reader->is_claimed, true))
            return reader;
    if (!(reader = sde_allocate(sizeof *reader)))
        return NULL;
    reader->is_claimed = true;
    reader->next = readers;
    while (!atomic_compare_exchange_weak(&readers, &reader->next, reader))
        continue;
    return reader;
}

void sde_reader_release(struct sde_reader *reader)
{
    reader->is_claimed = false;
}

void sde_visitor_enter(void)
{
    visitors++;
}

void sde_visitor_leave(void)
{
    visitors--;
}

static void nap(void)
{
    SYSCALL(clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

void sde_readers_wait(void)
{
    for (struct sde_reader *reader = readers; reader; reader = reader->next) {
        unsigned turn = reader->turn;

        for (int naps = 0; (turn & 1) && reader->turn == turn && naps < MOST_NAPS; naps++)
            nap();
    }
    for (int naps = 0; visitors > 0 && naps < MOST_NAPS; naps++)
        nap();
}

void sde_readers_follow_fork(void)
{
    for (struct sde_reader *reader = readers; reader; reader = reader->next)
        reader->turn = 0;
    visitors = 0;
}
