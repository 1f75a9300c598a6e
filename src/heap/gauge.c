#include "heap/gauge.h"

/* In a purse's credit: it is among the gauge's creditors. */
#define LISTED (1ULL << 63)

/* Below the peak, a dry purse is advanced this part of the room, so that it seldom comes back. */
enum { ADVANCE_DIVISOR = 64 };

/* With the lock held. */
static void enlist(struct gauge *gauge, struct purse *purse)
{
    if (atomic_fetch_or(&purse->credit, LISTED) & LISTED)
        return;
    purse->next = gauge->creditors;
    atomic_store_explicit(&gauge->creditors, purse, memory_order_release);
}

/* With the lock held. The room grows before the list shrinks, so no reader finds both empty. */
static uint64_t call_in_credit(struct gauge *gauge, uint64_t wanted)
{
    uint64_t room = gauge->room;

    for (struct purse *purse; room < wanted && (purse = gauge->creditors);) {
        room += atomic_exchange(&purse->credit, 0) & ~LISTED;
        atomic_store_explicit(&gauge->room, room, memory_order_release);
        atomic_store_explicit(&gauge->creditors, purse->next, memory_order_release);
    }
    return room;
}

/* Returns the part of `amount` for which there is no room below the peak. */
static uint64_t take_room(struct gauge *gauge, struct purse *purse, uint64_t amount)
{
    if (!gauge->creditors && !gauge->room)
        return amount;
    lock_take(&gauge->lock);
    uint64_t room = call_in_credit(gauge, amount);
    uint64_t taken = room < amount ? room : amount;
    uint64_t advance = (room - taken) / ADVANCE_DIVISOR;

    if (advance > amount) {
        enlist(gauge, purse);
        purse->credit += advance;
        room -= advance;
    }
    atomic_store_explicit(&gauge->room, room - taken, memory_order_release);
    lock_release(&gauge->lock);
    return amount - taken;
}

bool gauge_raise(struct gauge *gauge, struct purse *purse, uint64_t amount)
{
    uint64_t credit = purse->credit;

    while ((credit & ~LISTED) >= amount)
        if (atomic_compare_exchange_weak(&purse->credit, &credit, credit - amount))
            return false;

    uint64_t excess = take_room(gauge, purse, amount);

    if (excess)
        *gauge->peak += excess;
    return excess != 0;
}

void gauge_lower(struct gauge *gauge, struct purse *purse, uint64_t amount)
{
    if (atomic_fetch_add(&purse->credit, amount) & LISTED)
        return;
    lock_take(&gauge->lock);
    enlist(gauge, purse);
    lock_release(&gauge->lock);
}
