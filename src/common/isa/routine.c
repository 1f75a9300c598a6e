#include "common/isa/routine.h"

#include "common/base/alloc.h"

static int compare_to_step(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct step *step = item;

    return address < step->address ? -1 : address - step->address >= step->size;
}

uint32_t routine_step_at(const struct routine *routine, uint64_t address)
{
    const struct step *found = routine->steps.count
                                   ? bsearch(&address, routine->steps.items, routine->steps.count,
                                             sizeof *found, compare_to_step)
                                   : NULL;

    return found ? (uint32_t)(found - routine->steps.items) : NONE;
}

static uint32_t step_starting_at(const struct routine *routine, uint64_t address)
{
    uint32_t step = routine_step_at(routine, address);

    return step != NONE && routine->steps.items[step].address == address ? step : NONE;
}

static void decode(struct routine *routine, const struct routine_code *code)
{
    VEC_EACH(stretch, &code->stretches) {
        for (size_t at = 0; at < stretch->size; at += VEC_LAST(&routine->steps)->size) {
            struct step step = isa_step(stretch, at);
            bool is_last = at + step.size == stretch->size;

            if (step.flow == FLOW_CALL &&
                (is_last || (code->dead_ends && map_find(code->dead_ends, step.target) != NONE)))
                step.flow = FLOW_END;
            VEC_PUSH(&routine->steps, step);
        }
    }
}

static void end_dead_calls(struct routine *routine, const struct routine_code *code)
{
    VEC_EACH(link, &code->links) {
        uint32_t call = link->to ? NONE : step_starting_at(routine, link->from);
        if (call != NONE)
            routine->steps.items[call].flow = FLOW_END;
    }
}

static bool has_direct_target(const struct step *step)
{
    return step->flow == FLOW_BRANCH || step->flow == FLOW_JUMP;
}

static void mark_start(const struct routine *routine, bool *starts_block, uint64_t address)
{
    uint32_t step = step_starting_at(routine, address);

    if (step != NONE)
        starts_block[step] = true;
}

static void split_blocks(struct routine *routine, const struct routine_code *code)
{
    const struct step *steps = routine->steps.items;
    bool *starts_block = alloc_array(routine->steps.count, sizeof *starts_block);

    VEC_EACH(stretch, &code->stretches)
        mark_start(routine, starts_block, stretch->address);
    VEC_EACH(link, &code->links)
        mark_start(routine, starts_block, link->to);
    VEC_EACH(step, &routine->steps)
        if (has_direct_target(step))
            mark_start(routine, starts_block, step->target);
    routine->block_of = alloc_array(routine->steps.count, sizeof *routine->block_of);
    VEC_PUSH(&routine->blocks, (struct block){0});
    for (uint32_t i = 0; i < routine->steps.count; i++) {
        if (i == 0 || starts_block[i] || steps[i - 1].flow >= FLOW_BRANCH)
            VEC_PUSH(&routine->blocks, (struct block){steps[i].address, i, 0, false});
        VEC_LAST(&routine->blocks)->step_count++;
        routine->block_of[i] = (uint32_t)routine->blocks.count - 1;
    }
    free(starts_block);
}

/* NONE if no instruction starts there. */
static uint32_t block_at(const struct routine *routine, uint64_t address)
{
    uint32_t step = step_starting_at(routine, address);

    return step == NONE ? NONE : routine->block_of[step];
}

static void connect(struct graph *graph, uint32_t from, uint32_t to, bool is_taken)
{
    if (from != NONE && to != NONE)
        graph_add_edge(graph, from, to, is_taken);
}

/* A table is a node of its own, so the many jumps of an interpreter's dispatch make one loop. */
static void connect_tables(struct routine *routine, const struct routine_code *code,
                           struct graph *graph)
{
    struct map tables = {0};

    VEC_EACH(link, &code->links) {
        uint32_t jump = step_starting_at(routine, link->from);
        if (jump == NONE || routine->steps.items[jump].flow != FLOW_INDIRECT)
            continue;
        uint32_t table = map_intern(&tables, link->to, (uint32_t)graph->nodes.count);
        if (table == graph->nodes.count) {
            graph_add_node(graph);
            VEC_PUSH(&routine->blocks, (struct block){.address = link->to});
        }
        connect(graph, routine->block_of[jump], table, false);
    }
    VEC_EACH(link, &code->links)
        connect(graph, map_find(&tables, link->from), block_at(routine, link->to), false);
    map_free(&tables);
}

static struct graph connect_blocks(struct routine *routine, const struct routine_code *code)
{
    struct graph graph = {0};

    for (size_t i = 0; i < routine->blocks.count; i++)
        graph_add_node(&graph);
    for (uint32_t block = 1; block < routine->blocks.count; block++) {
        const struct step *last = &routine->steps.items[routine_last_step(routine, block)];

        if (last->flow <= FLOW_BRANCH)
            connect(&graph, block, block_at(routine, last->address + last->size), false);
        if (has_direct_target(last))
            connect(&graph, block, block_at(routine, last->target), last->flow == FLOW_BRANCH);
    }
    connect_tables(routine, code, &graph);
    return graph;
}

static bool is_padding(const struct routine *routine, uint32_t index)
{
    const struct block *block = &routine->blocks.items[index];

    for (uint32_t i = 0; i < block->step_count; i++)
        if (routine->steps.items[block->first_step + i].flow != FLOW_PADDING)
            return false;
    return block->step_count > 0;
}

/* Reaches all code: from the functions' starts, then from the blocks that no edge leads to, then
 * from whatever is left. Linkers put cold parts first, so higher stretches have the first turn. */
static void reach_blocks(const struct routine *routine, const struct routine_code *code,
                         struct search *search)
{
    for (size_t i = code->stretches.count; i-- > 0;) {
        uint32_t start = block_at(routine, code->stretches.items[i].address);
        if (start != NONE)
            search_from(search, start);
    }
    for (int takes_any = 0; takes_any <= 1; takes_any++)
        for (uint32_t block = 1; block < routine->blocks.count; block++)
            if ((takes_any || search->graph->nodes.items[block].first[BACKWARDS] == NONE) &&
                !is_padding(routine, block))
                search_from(search, block);
}

/* Hangs each start from the root. Its edges into code that an earlier start reached are left out:
 * they would make a loop with a handler in it look as if it had two ways in. */
static void root_graph(struct routine *routine, const struct graph *whole, const uint32_t *start_of)
{
    for (uint32_t block = 0; block < whole->nodes.count; block++) {
        graph_add_node(&routine->graph);
        if (start_of[block] == block)
            graph_add_edge(&routine->graph, 0, block, false);
    }
    VEC_EACH(edge, &whole->edges) {
        if (start_of[edge->from] == NONE)
            continue;
        if (start_of[edge->from] == start_of[edge->to])
            graph_add_edge(&routine->graph, edge->from, edge->to, edge->is_taken);
        else
            routine->blocks.items[edge->to].has_hidden_edge = true;
    }
}

struct routine routine_make(const struct routine_code *code)
{
    struct routine routine = {0};

    VEC_RESERVE(&routine.steps, 1);
    decode(&routine, code);
    end_dead_calls(&routine, code);
    split_blocks(&routine, code);
    struct graph whole = connect_blocks(&routine, code);
    struct search search = search_make(&whole, FORWARDS, NULL);

    reach_blocks(&routine, code, &search);
    root_graph(&routine, &whole, search.start_of);
    routine.nest = nest_find(&routine.graph);
    search_free(&search);
    graph_free(&whole);
    return routine;
}

void routine_free(struct routine *routine)
{
    VEC_FREE(&routine->steps);
    free(routine->block_of);
    VEC_FREE(&routine->blocks);
    graph_free(&routine->graph);
    nest_free(&routine->nest);
}
