#include "runtime/regions/meters.h"

#include "runtime/regions/process.h"

struct readings {
    uint32_t turn;  /* of the slot, when these were made */
    bool has_start; /* false for a call that began before the meter was added */
    unsigned count;
    int64_t values[]; /* the sums, then the open call's starts */
};

static const struct region_meter *_Atomic meters[REGION_METERS];
static _Atomic uint32_t turns[REGION_METERS]; /* how many meters each slot has had */
static _Atomic int meter_count;

bool meters_are_on(void)
{
    return meter_count > 0;
}

int region_meter_add(const struct region_meter *meter)
{
    for (int slot = 0; slot < REGION_METERS && meter->count <= REGION_METER_VALUES; slot++) {
        if (!atomic_compare_exchange_strong(&meters[slot], &(const struct region_meter *){0},
                                            meter))
            continue;
        turns[slot]++;
        meter_count++;
        process_choose_way();
        return slot;
    }
    return -1;
}

void region_meter_remove(int slot)
{
    if (slot >= 0 && slot < REGION_METERS && atomic_exchange(&meters[slot], NULL)) {
        meter_count--;
        process_choose_way();
    }
}

static struct readings *readings_of(const struct region *node, int slot)
{
    struct readings *readings = node->readings[slot];

    return readings && readings->turn == turns[slot] ? readings : NULL;
}

/* NULL if there is no memory. */
static struct readings *make_readings(struct tree *tree, struct region *node, int slot,
                                      unsigned count)
{
    struct readings *readings = readings_of(node, slot);

    if (!readings &&
        (readings = tree_memory(tree, sizeof *readings + 2 * sizeof(int64_t) * count))) {
        readings->turn = turns[slot];
        readings->count = count;
        node->readings[slot] = readings;
    }
    return readings;
}

void meters_begin(struct tree *tree, struct region *node)
{
    for (int slot = 0; slot < REGION_METERS; slot++) {
        const struct region_meter *meter = meters[slot];
        struct readings *readings = meter ? make_readings(tree, node, slot, meter->count) : NULL;
        if (readings && readings->count == meter->count) {
            readings->has_start = true;
            meter->read(meter, readings->values + meter->count);
        }
    }
}

void meters_end(struct region *node)
{
    int64_t now[REGION_METER_VALUES];

    for (int slot = REGION_METERS; slot-- > 0;) {
        const struct region_meter *meter = meters[slot];
        struct readings *readings = readings_of(node, slot);
        bool has_start =
            meter && readings && readings->has_start && readings->count == meter->count;
        if (has_start || (meter && meter->keep))
            meter->read(meter, now);
        if (meter && meter->keep)
            meter->keep(node, has_start ? readings->values + meter->count : NULL, now);
        if (!has_start)
            continue;
        for (unsigned i = 0; i < meter->count && !meter->keep; i++)
            PUT(readings->values[i],
                readings->values[i] + (now[i] - readings->values[meter->count + i]));
        readings->has_start = false;
    }
}

void meters_move(struct tree *tree, struct region *from, struct region *to)
{
    for (int slot = 0; slot < REGION_METERS; slot++) {
        const struct readings *moved = readings_of(from, slot);
        struct readings *sums = moved ? make_readings(tree, to, slot, moved->count) : NULL;

        for (unsigned i = 0; sums && i < sums->count && i < moved->count; i++)
            PUT(sums->values[i], sums->values[i] + moved->values[i]);
    }
    meters_reset(from);
}

void meters_reset(struct region *node)
{
    for (int slot = 0; slot < REGION_METERS; slot++) {
        struct readings *readings = readings_of(node, slot);
        for (unsigned i = 0; readings && i < readings->count; i++)
            PUT(readings->values[i], 0);
    }
}

int64_t region_metered(const struct region *region, int slot, unsigned index)
{
    struct readings *readings =
        slot >= 0 && slot < REGION_METERS ? readings_of(region, slot) : NULL;

    return readings && index < readings->count ? GET(readings->values[index]) : 0;
}
