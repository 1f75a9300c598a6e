#include "runtime/waits/lending.h"

#include "runtime/core/hot_calls.h"
#include "runtime/core/known_stacks.h"
#include "runtime/waits/rows.h"

_Thread_local struct quick_table *quick_current;

/* The track keeps a signal handler from changing the proof meanwhile. */
bool quick_has_stack(const struct quick_slot *slot, const struct linked_frame *own)
{
    struct thread *thread = thread_current;

    if (!thread || !track_enter(&thread->call_track))
        return false;
    bool is_same = slot->has_stack && known_stack_is(&slot->stack, own);

    track_leave(&thread->call_track);
    return is_same;
}

static struct quick_table *make_table(void)
{
    struct quick_table *table = map_pages(sizeof *table);

    if (table && SYSCALL(madvise, table, sizeof *table, MADV_WIPEONFORK) != 0) {
        SYSCALL(munmap, table, sizeof *table);
        return NULL;
    }
    return table;
}

void lending_take_back(struct thread_waits *waits, struct wait_site *site)
{
    struct quick_slot *slot = waits->quick ? quick_slot_of(waits->quick, site->key) : NULL;

    if (!slot || slot->key != site->key)
        return;
    site->skips += slot->skips > 0 ? (uint32_t)slot->skips : 0;
    slot->skips = 0;
}

void lending_give(struct thread *thread, struct wait_site *site, enum wait_kind kind, bool evicts)
{
    struct thread_waits *waits = &thread->waits;

    if (!site->skips || !site->subject || waits->guest_checks ||
        (kind == WAIT_OPEN ? site->stack.key != 0 : site->stack.key && !site->stack.known) ||
        (!waits->quick && !(waits->quick = make_table())))
        return;
    struct quick_table *table = waits->quick;
    struct quick_slot *slot = quick_slot_of(table, site->key);

    if (slot->skips > 0) {
        if (!evicts)
            return;
        lending_take_back(waits, rows_site_with(waits, slot->key));
    }
    table->tick_words = tick_words;
    table->stamp = waits->stamp;
    table->read_ns = waits->read_ns;
    slot->subject = site->subject;
    slot->row = site->row;
    slot->has_stack = site->stack.key != 0;
    if (kind == WAIT_OPEN)
        slot->opened = site->opened;
    else
        slot->stack = site->stack;
    site->row->estimates |= RAW_ESTIMATED_WALL;
    if (site->opened.key)
        site->opened.row->estimates |= RAW_ESTIMATED_WALL;
    atomic_signal_fence(memory_order_seq_cst);
    slot->key = site->key;
    atomic_signal_fence(memory_order_seq_cst);
    slot->skips = (int32_t)site->skips;
    site->skips = 0;
    quick_current = table;
}

void lending_take_over(struct thread_waits *waits)
{
    struct quick_table *table = waits->quick;
    struct wait_site *site = rows_site_with(waits, table->key);

    waits->open = (struct open_wait){
        .row = table->row, .site = site, .position = table->position, .watch = WATCH_COUNTED};
    table->position = 0;
    table->row = NULL;
    lending_take_back(waits, site);
}

/* The child of a fork finds its parent's table, zeroed. */
void lending_start(struct thread *thread)
{
    if (!thread->is_bare)
        thread->waits.quick = quick_current;
}

void lending_finish(struct thread *thread)
{
    if (!thread->waits.quick)
        return;
    quick_current = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    SYSCALL(munmap, thread->waits.quick, sizeof *thread->waits.quick);
    thread->waits.quick = NULL;
}
