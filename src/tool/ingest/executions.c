#include "tool/ingest/executions.h"

#include "common/base/alloc.h"
#include "tool/ingest/state.h"

#include <string.h>

static uint32_t weights_number(struct ingest *ingest, const struct weights *weights)
{
    struct profile *profile = ingest->profile;
    uint32_t index = bytes_map_intern(&ingest->executions.weight_numbers, weights, sizeof *weights,
                                      (uint32_t)profile->weights.count);

    if (index == profile->weights.count)
        VEC_PUSH(&profile->weights, *weights);
    return index;
}

/* The weights are a part of the key, since generated code shares a location and may change. */
static uint32_t instruction_number(struct ingest *ingest, uint32_t location,
                                   const struct instruction_weight *weight)
{
    struct executions *executions = &ingest->executions;
    uint32_t key[] = {location, weights_number(ingest, &weight->once),
                      weights_number(ingest, &weight->each)};
    uint32_t index = bytes_map_intern(&executions->instruction_numbers, key, sizeof key,
                                      (uint32_t)executions->instructions.count);

    if (index == executions->instructions.count)
        VEC_PUSH(&executions->instructions,
                 (struct counted_instruction){
                     .location = location,
                     .once = key[1],
                     .each = key[2],
                     .is_conditional = weight->once.of[COUNT_CONDITIONAL_BRANCHES],
                 });
    return index;
}

static struct counted_block decode_block(struct ingest *ingest, uint32_t object,
                                         const struct raw_counter *raw)
{
    struct executions *executions = &ingest->executions;
    struct counted_block block = {.first_step = (uint32_t)executions->steps.count};
    struct instruction_weight weight;

    for (size_t at = 0, size; at < raw->size; at += size) {
        if (!(size = isa_weigh(raw->bytes + at, raw->size - at, &weight)))
            return block;
        uint32_t location = stacks_location(&ingest->stacks, object, raw->place + at);
        VEC_PUSH(&executions->steps,
                 (struct block_step){instruction_number(ingest, location, &weight), (uint8_t)size,
                                     weight.once.of[COUNT_CONDITIONAL_BRANCHES]});
        block.step_count++;
    }
    block.is_whole = true;
    return block;
}

static struct counted_block block_of(struct ingest *ingest, uint32_t object,
                                     const struct raw_counter *raw)
{
    struct executions *executions = &ingest->executions;
    /* A place numbers its object as its own image does. */
    uint64_t where[] = {object, object == NONE ? raw->place : raw_frame_address(raw->place)};
    size_t size = sizeof where + raw->size;

    VEC_RESERVE(&executions->block_key, size);
    memcpy(executions->block_key.items, where, sizeof where);
    memcpy(executions->block_key.items + sizeof where, raw->bytes, raw->size);
    uint32_t index = bytes_map_intern(&executions->block_numbers, executions->block_key.items, size,
                                      (uint32_t)executions->blocks.count);
    if (index == executions->blocks.count)
        VEC_PUSH(&executions->blocks, decode_block(ingest, object, raw));
    return executions->blocks.items[index];
}

void executions_read_counter(struct ingest *ingest, uint32_t object, const struct raw_counter *raw)
{
    struct executions *executions = &ingest->executions;
    struct counted_block block = block_of(ingest, object, raw);
    raw_frame end = raw->place;

    if (!block.is_whole)
        return;
    for (uint32_t i = 0; i < block.step_count; i++) {
        struct block_step step = executions->steps.items[block.first_step + i];
        end += step.size;
        if (step.is_conditional)
            map_set(&executions->branch_ends, end, step.instruction);
    }
    map_set(&executions->counter_numbers, raw->number, (uint32_t)executions->counters.count);
    VEC_PUSH(&executions->counters,
             (struct counter){block, raw->place, raw->is_repeats, raw->is_fall_through});
}

void executions_read_harvest(struct executions *executions, const struct raw_harvest *raw)
{
    size_t count = (raw->head.size - sizeof *raw) / sizeof *raw->values;

    if (raw->is_first)
        executions->open = (struct harvest){raw->tid, raw->time_ns, executions->values.count, 0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&executions->values, raw->values[i]);
    executions->open.value_count += count;
    if (!raw->is_last)
        return;
    uint32_t index =
        map_intern(&executions->harvest_serials, raw->serial, (uint32_t)executions->harvests.count);
    if (index == executions->harvests.count)
        VEC_PUSH(&executions->harvests, executions->open);
    executions->harvests.items[index] = executions->open;
}

/* Sums one harvest at a time. */
struct summing {
    struct executions *executions;
    VEC(uint32_t) touched;
};

static struct counted_instruction *touch(struct summing *summing, uint32_t index)
{
    struct counted_instruction *instruction = &summing->executions->instructions.items[index];

    if (!instruction->is_touched)
        VEC_PUSH(&summing->touched, index);
    instruction->is_touched = true;
    return instruction;
}

/* It wraps, since a damaged stream may hold any value. */
static void add(int64_t *sum, uint64_t value)
{
    *sum = (int64_t)((uint64_t)*sum + value);
}

/* A branch counts as taken in each run, and the block that follows it takes that back. */
static void add_value(struct summing *summing, const struct counter *counter, uint64_t value)
{
    const struct executions *executions = summing->executions;
    uint32_t branch =
        counter->is_fall_through ? map_find(&executions->branch_ends, counter->place) : NONE;

    for (uint32_t i = 0; i < counter->block.step_count; i++) {
        struct counted_instruction *instruction =
            touch(summing, executions->steps.items[counter->block.first_step + i].instruction);
        add(counter->is_repeats ? &instruction->repeats : &instruction->runs, value);
        if (instruction->is_conditional)
            add(&instruction->taken, value);
    }
    if (branch != NONE)
        add(&touch(summing, branch)->taken, -value);
}

/* The counters of a thread that was still running were read at slightly different moments. */
static uint64_t within(int64_t value, int64_t most)
{
    return value < 0 || most < 0 ? 0 : (uint64_t)(value < most ? value : most);
}

static int by_number(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void store_sums(struct summing *summing, struct profile *profile, uint32_t thread)
{
    VEC_SORT(&summing->touched, by_number);
    VEC_EACH(index, &summing->touched) {
        struct counted_instruction *sum = &summing->executions->instructions.items[*index];
        if (sum->runs > 0 || sum->repeats > 0)
            VEC_PUSH(&profile->executions,
                     (struct execution){sum->location, thread, sum->once, sum->each,
                                        within(sum->runs, INT64_MAX), within(sum->taken, sum->runs),
                                        within(sum->repeats, INT64_MAX)});
        sum->runs = sum->taken = sum->repeats = 0;
        sum->is_touched = false;
    }
    summing->touched.count = 0;
}

/* The threads of one image by their ids, which the kernel may have used more than once. */
struct thread_ids {
    struct map last;
    uint32_t *earlier; /* for each of the image's threads, the one before with its id, or NONE */
};

/* The child of a vfork is no thread of the image: it counts as a part of the first one. */
static uint32_t thread_of(const struct ingest *ingest, const struct thread_ids *ids,
                          const struct harvest *harvest)
{
    const struct image_facts *image = VEC_LAST(&ingest->images);
    const struct thread *threads = ingest->profile->threads.items;
    uint64_t moment_ns = less(harvest->time_ns, ingest->run->start_ns);
    uint32_t best = NONE;

    for (uint32_t i = map_find(&ids->last, (uint32_t)harvest->tid); i != NONE;
         i = ids->earlier[i - image->first_thread])
        if (threads[i].start_ns <= moment_ns &&
            (best == NONE || threads[i].start_ns > threads[best].start_ns))
            best = i;
    return best != NONE ? best : image->main_thread;
}

static bool sum_harvests(struct ingest *ingest, const struct thread_ids *ids)
{
    struct executions *executions = &ingest->executions;
    struct summing summing = {.executions = executions};
    bool is_whole = true;

    VEC_EACH(harvest, &executions->harvests) {
        uint32_t thread = thread_of(ingest, ids, harvest);
        for (size_t i = 0; i < harvest->value_count; i++) {
            struct raw_value value = executions->values.items[harvest->first_value + i];
            uint32_t counter = map_find(&executions->counter_numbers, value.counter);
            if (counter == NONE || thread == NONE)
                is_whole = false;
            else
                add_value(&summing, &executions->counters.items[counter], (uint64_t)value.value);
        }
        store_sums(&summing, ingest->profile, thread);
    }
    VEC_FREE(&summing.touched);
    return is_whole;
}

static void forget_image(struct executions *executions)
{
    VEC_FREE(&executions->counters);
    VEC_FREE(&executions->harvests);
    VEC_FREE(&executions->values);
    executions->open = (struct harvest){0};
    map_free(&executions->counter_numbers);
    map_free(&executions->harvest_serials);
    map_free(&executions->branch_ends);
}

bool executions_finish_image(struct ingest *ingest)
{
    const struct image_facts *image = VEC_LAST(&ingest->images);
    struct thread_ids ids = {.earlier = alloc_array(image->thread_count, sizeof *ids.earlier)};

    for (uint32_t i = 0; i < image->thread_count; i++) {
        uint32_t tid = (uint32_t)ingest->profile->threads.items[image->first_thread + i].tid;
        ids.earlier[i] = map_find(&ids.last, tid);
        map_set(&ids.last, tid, image->first_thread + i);
    }
    bool is_whole = sum_harvests(ingest, &ids);
    map_free(&ids.last);
    free(ids.earlier);
    forget_image(&ingest->executions);
    return is_whole;
}

void executions_free(struct executions *executions)
{
    VEC_FREE(&executions->instructions);
    bytes_map_free(&executions->instruction_numbers);
    bytes_map_free(&executions->weight_numbers);
    VEC_FREE(&executions->blocks);
    VEC_FREE(&executions->steps);
    bytes_map_free(&executions->block_numbers);
    VEC_FREE(&executions->block_key);
}
