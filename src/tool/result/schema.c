#include "tool/result/schema.h"

#include <string.h>

enum {
    ALL_TRIGGERS = TRIGGER_PERF | TRIGGER_TIMER,
    ALL_SAMPLE_FLAGS =
        SAMPLE_KERNEL | SAMPLE_ESTIMATE | SAMPLE_DERIVED | SAMPLE_MPI | SAMPLE_SPINNING,
};

#define RECORD struct run
static const struct stored_column run_columns[] = {
    {TEXT(host)},
    {TEXT(sonde_version)},
    {NUMBER(start_unix_ns)},
    {NUMBER(start_clock_ns)},
    {NUMBER(wall_ns)},
    {NUMBER(cpu_ns)},
    {NUMBER(cpus)},
    {NUMBER(host_cpus)},
    {NUMBER(asked_hz)},
    {CHOICE(triggers, ALL_TRIGGERS)},
    {CHOICE(counting, COUNTING_INCOMPLETE)},
    {CHOICE(ending, ENDING_SIGNALLED)},
    {SIGNED(ending_code)},
    {CHOICE(is_traced, true)},
    {CHOICE(child_arguments, CHILD_ARGUMENTS_ALL)},
    {0},
};
#undef RECORD

static const struct stored_column argument_columns[] = {{.name = "word", .kind = STORED_TEXT}, {0}};

#define RECORD struct drop
static const struct stored_column drop_columns[] = {
    {TEXT(cause)}, {NUMBER(count), .role = ROLE_SUM}, {0}};
#undef RECORD

#define RECORD struct note
static const struct stored_column note_columns[] = {{TEXT(kind)}, {TEXT(text)}, {0}};
#undef RECORD

#define RECORD struct job
static const struct stored_column job_columns[] = {
    {NUMBER(size)}, {TEXT(library)}, {TEXT(key)}, {0}};
#undef RECORD

#define RECORD struct rank
static const struct stored_column rank_columns[] = {
    {NUMBER(number)},
    {TEXT(host)},
    {NUMBER(clock_offset_ns)},
    {MOMENT(init_ns)},
    {MOMENT(finalize_ns)},
    {CHOICE(state, RANK_UNMEASURED)},
    {0},
};
#undef RECORD

#define RECORD struct mpi_call
static const struct stored_column mpi_call_columns[] = {
    {INDEX(thread, threads)},
    {INDEX(location, locations), .optional = true},
    {TEXT(name)},
    {NUMBER(calls)},
    {NUMBER(wall_ns)},
    {NUMBER(bytes)},
    {0},
};
#undef RECORD

#define RECORD struct traffic
static const struct stored_column traffic_columns[] = {
    {NUMBER(sender)}, {NUMBER(receiver)}, {NUMBER(messages)}, {NUMBER(bytes)}, {0},
};
#undef RECORD

#define RECORD struct process
static const struct stored_column process_columns[] = {
    {SIGNED(pid)},
    {SIGNED(parent_pid)},
    {TEXT(name)},
    {TEXT(command)},
    {MOMENT(start_ns)},
    {MOMENT(end_ns)},
    {NUMBER(cpu_ns)},
    {INDEX(rank, ranks), .optional = true},
    {0},
};
#undef RECORD

#define RECORD struct thread
static const struct stored_column thread_columns[] = {
    {INDEX(process, processes)},
    {SIGNED(tid)},
    {TEXT(name)},
    {MOMENT(start_ns)},
    {MOMENT(end_ns)},
    {NUMBER(cpu_ns)},
    {CHOICE(triggers, ALL_TRIGGERS)},
    {0},
};
#undef RECORD

#define RECORD struct object
static const struct stored_column object_columns[] = {
    {TEXT(name)},
    {TEXT(path)},
    {TEXT(build_id)},
    {CHOICE(state, OBJECT_NO_FILE), .role = ROLE_DETAIL},
    {0},
};
#undef RECORD

#define RECORD struct source_file
static const struct stored_column file_columns[] = {
    {TEXT(path)},
    {CHOICE(newer_than_object, true), .role = ROLE_DETAIL},
    {BYTES(content, size), .role = ROLE_SOURCE},
    {0},
};
#undef RECORD

#define RECORD struct function
static const struct stored_column function_columns[] = {
    {TEXT(name)},
    {TEXT(full_name)},
    {TEXT(symbol_name), .role = ROLE_DETAIL},
    {INDEX(object, objects)},
    {INDEX(file, files), .optional = true},
    {NUMBER(line)},
    {CHOICE(kind, FUNCTION_REMAINDER)},
    {0},
};
#undef RECORD

#define RECORD struct frame
static const struct stored_column frame_columns[] = {
    {INDEX(function, functions)},
    {INDEX(file, files), .optional = true},
    {NUMBER(line)},
    {0},
};
#undef RECORD

#define RECORD struct location
static const struct stored_column location_columns[] = {
    {INDEX(object, objects)},
    {INDEX(first_frame, frames), .steady = true, .role = ROLE_RUN_START},
    {NUMBER(frame_count)},
    {NUMBER(address), .steady = true},
    {0},
};
#undef RECORD

#define RECORD struct code
static const struct stored_column code_columns[] = {
    {INDEX(function, functions)},
    {NUMBER(address)},
    {NUMBER(first_line), .role = ROLE_RUN_START, .other = offsetof(struct profile, code_lines)},
    {NUMBER(line_count)},
    {BYTES(bytes, size)},
    {0},
};
#undef RECORD

#define RECORD struct code_line
static const struct stored_column code_line_columns[] = {
    {NUMBER(address), .steady = true},
    {INDEX(frame.function, functions)},
    {INDEX(frame.file, files), .optional = true},
    {NUMBER(frame.line), .steady = true},
    {0},
};
#undef RECORD

#define RECORD struct code_label
static const struct stored_column code_label_columns[] = {
    {INDEX(object, objects)},
    {NUMBER(address)},
    {TEXT(name)},
    {0},
};
#undef RECORD

#define RECORD struct code_link
static const struct stored_column code_link_columns[] = {
    {INDEX(function, functions), .steady = true},
    {NUMBER(from), .steady = true},
    {NUMBER(to), .steady = true},
    {0},
};
#undef RECORD

#define RECORD struct region_path
static const struct stored_column region_path_columns[] = {
    {INDEX(parent, region_paths), .optional = true},
    {TEXT(name)},
    {0},
};
#undef RECORD

#define RECORD struct region_timer
static const struct stored_column region_timer_columns[] = {
    {INDEX(thread, threads)},
    {INDEX(path, region_paths)},
    {NUMBER(calls)},
    {NUMBER(ended_calls)},
    {NUMBER(open_calls)},
    {NUMBER(unended_calls)},
    {NUMBER(total_ns)},
    {NUMBER(self_ns)},
    {NUMBER(ended_ns)},
    {NUMBER(least_ns)},
    {NUMBER(greatest_ns)},
    {NUMBER(deviation_ns)},
    {0},
};
#undef RECORD

#define RECORD struct event
static const struct stored_column event_columns[] = {
    {TEXT(name)},
    {TEXT(unit)},
    {TEXT(meaning), .role = ROLE_DETAIL}, /* may name a rate that each rank measured */
    {CHOICE(source, EVENT_ESTIMATE)},
    {CHOICE(is_process_wide, true)},
    {CHOICE(is_level, true)},
    {CHOICE(is_real, true)},
    {0},
};
#undef RECORD

#define RECORD struct count
static const struct stored_column count_columns[] = {
    {INDEX(event, events)},
    {INDEX(process, processes), .optional = true},
    {INDEX(thread, threads), .optional = true},
    {INDEX(path, region_paths), .optional = true},
    {CHOICE(flags, COUNT_SCALED | COUNT_INCOMPLETE | COUNT_MISSING)},
    {NUMBER(whole)},
    {FIELD(real, STORED_REAL)},
    {0},
};
#undef RECORD

#define WEIGHT(column, index)                                         \
    .name = (column), .kind = STORED_SIGNED, .size = sizeof(int32_t), \
    .offset = offsetof(struct weights, of[index])
static const struct stored_column weight_columns[] = {
    {WEIGHT("instructions", COUNT_INSTRUCTIONS)},
    {WEIGHT("flops_x87", COUNT_FLOPS_X87)},
    {WEIGHT("flops_half", COUNT_FLOPS_HALF)},
    {WEIGHT("flops_single_scalar", COUNT_FLOPS_SINGLE_SCALAR)},
    {WEIGHT("flops_single_128", COUNT_FLOPS_SINGLE_128)},
    {WEIGHT("flops_single_256", COUNT_FLOPS_SINGLE_256)},
    {WEIGHT("flops_single_512", COUNT_FLOPS_SINGLE_512)},
    {WEIGHT("flops_double_scalar", COUNT_FLOPS_DOUBLE_SCALAR)},
    {WEIGHT("flops_double_128", COUNT_FLOPS_DOUBLE_128)},
    {WEIGHT("flops_double_256", COUNT_FLOPS_DOUBLE_256)},
    {WEIGHT("flops_double_512", COUNT_FLOPS_DOUBLE_512)},
    {WEIGHT("fp_instructions", COUNT_FP_INSTRUCTIONS)},
    {WEIGHT("fma_instructions", COUNT_FMA_INSTRUCTIONS)},
    {WEIGHT("vector_single", COUNT_VECTOR_SINGLE)},
    {WEIGHT("vector_double", COUNT_VECTOR_DOUBLE)},
    {WEIGHT("vector_instructions", COUNT_VECTOR_INSTRUCTIONS)},
    {WEIGHT("loads", COUNT_LOADS)},
    {WEIGHT("stores", COUNT_STORES)},
    {WEIGHT("loaded_bytes", COUNT_LOADED_BYTES)},
    {WEIGHT("stored_bytes", COUNT_STORED_BYTES)},
    {WEIGHT("conditional_branches", COUNT_CONDITIONAL_BRANCHES)},
    {WEIGHT("taken_branches", COUNT_TAKEN_BRANCHES)},
    {WEIGHT("jumps", COUNT_JUMPS)},
    {WEIGHT("calls", COUNT_CALLS)},
    {WEIGHT("returns", COUNT_RETURNS)},
    {WEIGHT("indirect_branches", COUNT_INDIRECT_BRANCHES)},
    {0},
};
_Static_assert(COUNT_OF(weight_columns) == COUNT_KINDS + 1, "a column for each kind of count");

#define RECORD struct execution
static const struct stored_column execution_columns[] = {
    {INDEX(location, locations), .steady = true},
    {INDEX(thread, threads), .steady = true},
    {INDEX(once, weights)},
    {INDEX(each, weights)},
    {NUMBER(runs), .steady = true},
    {NUMBER(taken)},
    {NUMBER(repeats)},
    {0},
};
#undef RECORD

#define RECORD struct roof
static const struct stored_column roof_columns[] = {
    {CHOICE(kind, ROOF_MEMORY)},
    {NUMBER(vector_bits)},
    {NUMBER(threads)},
    {NUMBER(per_second)},
    {NUMBER(data_bytes)},
    {TEXT(kernel)},
    {0},
};
#undef RECORD

#define RECORD struct stack
static const struct stored_column stack_columns[] = {
    {INDEX(parent, stacks), .optional = true, .steady = true},
    {INDEX(location, locations)},
    {0},
};
#undef RECORD

#define RECORD struct sample
static const struct stored_column sample_columns[] = {
    {MOMENT(time_ns), .steady = true},
    {NUMBER(weight_ns)},
    {INDEX(stack, stacks)},
    {INDEX(thread, threads), .optional = true, .steady = true},
    {CHOICE(flags, ALL_SAMPLE_FLAGS)},
    {NUMBER(region), .role = ROLE_ORDINAL, .other = offsetof(struct profile, region_paths)},
    {0},
};
#undef RECORD

#define RECORD struct thread_time
static const struct stored_column thread_time_columns[] = {
    {INDEX(thread, threads), .steady = true},
    {NUMBER(user_ns)},
    {NUMBER(kernel_ns)},
    {NUMBER(spinning_ns)},
    {NUMBER(blocked_ns)},
    {NUMBER(queued_ns)},
    {0},
};
#undef RECORD

#define RECORD struct wait_total
static const struct stored_column wait_columns[] = {
    {INDEX(thread, threads)},
    {INDEX(stack, stacks), .optional = true},
    {INDEX(holder, locations), .optional = true},
    {CHOICE(kind, WAIT_KINDS - 1)},
    {TEXT(call)},
    {TEXT(object)},
    {NUMBER(calls)},
    {NUMBER(open_calls)},
    {NUMBER(wall_ns)},
    {NUMBER(blocked_ns)},
    {NUMBER(bytes)},
    {CHOICE(is_wall_estimate, true)},
    {CHOICE(is_blocked_estimate, true)},
    {0},
};
#undef RECORD

#define RECORD struct parallel_total
static const struct stored_column parallel_columns[] = {
    {INDEX(thread, threads)},
    {INDEX(location, locations)},
    {NUMBER(level)},
    {NUMBER(most_threads)},
    {NUMBER(instances)},
    {NUMBER(open_instances)},
    {NUMBER(wall_ns)},
    {NUMBER(shares)},
    {NUMBER(work_ns)},
    {NUMBER(explicit_ns)},
    {NUMBER(implicit_ns)},
    {NUMBER(lock_ns)},
    {NUMBER(imbalance_ns)},
    {CHOICE(is_estimate, true)},
    {0},
};
#undef RECORD

#define RECORD struct heap
static const struct stored_column heap_columns[] = {{INDEX(process, processes)},
                                                    {NUMBER(peak_bytes)},
                                                    {MOMENT(peak_ns)},
                                                    {NUMBER(resident_peak_bytes)},
                                                    {0}};
#undef RECORD

#define RECORD struct heap_total
static const struct stored_column heap_total_columns[] = {
    {INDEX(heap, heaps), .steady = true},
    {INDEX(thread, threads), .optional = true, .steady = true},
    {INDEX(stack, stacks), .steady = true},
    {NUMBER(allocations)},
    {NUMBER(bytes)},
    {NUMBER(least_bytes)},
    {NUMBER(greatest_bytes)},
    {NUMBER(leaks)},
    {NUMBER(leaked_bytes)},
    {NUMBER(at_peak_bytes)},
    {NUMBER(stack_peak_bytes)},
    {0},
};
#undef RECORD

#define RECORD struct timeline_block
static const struct stored_column timeline_columns[] = {
    {INDEX(thread, threads)}, {MOMENT(origin_ns)}, {BYTES(bytes, size)}, {0}};
#undef RECORD

#define OF_PROFILE(vec) VECTOR(struct profile, vec)

const struct stored_table profile_tables[] = {
    {"stored_run", TABLE_SINGLE, offsetof(struct profile, run), sizeof(struct run), run_columns,
     MERGE_RUN},
    {"stored_arguments", TABLE_ROWS, OF_PROFILE(run.arguments), argument_columns, MERGE_RUN},
    {"stored_drops", TABLE_ROWS, OF_PROFILE(drops), drop_columns, MERGE_UNIFY},
    {"stored_notes", TABLE_ROWS, OF_PROFILE(notes), note_columns, MERGE_UNIFY},
    {"stored_job", TABLE_SINGLE, offsetof(struct profile, job), sizeof(struct job), job_columns,
     MERGE_RUN},
    {"stored_ranks", TABLE_ROWS, OF_PROFILE(ranks), rank_columns, MERGE_APPEND},
    {"stored_processes", TABLE_ROWS, OF_PROFILE(processes), process_columns, MERGE_APPEND},
    {"stored_threads", TABLE_ROWS, OF_PROFILE(threads), thread_columns, MERGE_APPEND},
    {"stored_objects", TABLE_ROWS, OF_PROFILE(objects), object_columns, MERGE_UNIFY},
    {"stored_files", TABLE_ROWS, OF_PROFILE(files), file_columns, MERGE_UNIFY},
    {"stored_functions", TABLE_ROWS, OF_PROFILE(functions), function_columns, MERGE_UNIFY},
    {"stored_frames", TABLE_PACKED, OF_PROFILE(frames), frame_columns, MERGE_OWNED},
    {"stored_locations", TABLE_PACKED, OF_PROFILE(locations), location_columns, MERGE_UNIFY},
    {"stored_code", TABLE_ROWS, OF_PROFILE(code), code_columns, MERGE_UNIFY},
    {"stored_code_lines", TABLE_PACKED, OF_PROFILE(code_lines), code_line_columns, MERGE_OWNED},
    {"stored_code_labels", TABLE_ROWS, OF_PROFILE(code_labels), code_label_columns, MERGE_UNIFY},
    {"stored_code_links", TABLE_PACKED, OF_PROFILE(code_links), code_link_columns, MERGE_UNIFY},
    {"stored_region_paths", TABLE_ROWS, OF_PROFILE(region_paths), region_path_columns, MERGE_UNIFY},
    {"stored_region_timers", TABLE_ROWS, OF_PROFILE(region_timers), region_timer_columns,
     MERGE_APPEND},
    {"stored_events", TABLE_ROWS, OF_PROFILE(events), event_columns, MERGE_UNIFY},
    {"stored_counts", TABLE_ROWS, OF_PROFILE(counts), count_columns, MERGE_APPEND},
    {"stored_weights", TABLE_ROWS, OF_PROFILE(weights), weight_columns, MERGE_UNIFY},
    {"stored_executions", TABLE_PACKED, OF_PROFILE(executions), execution_columns, MERGE_APPEND},
    {"stored_roofs", TABLE_ROWS, OF_PROFILE(roofs), roof_columns, MERGE_UNIFY},
    {"stored_mpi_calls", TABLE_ROWS, OF_PROFILE(mpi_calls), mpi_call_columns, MERGE_APPEND},
    {"stored_traffic", TABLE_ROWS, OF_PROFILE(traffic), traffic_columns, MERGE_APPEND},
    {"stored_thread_times", TABLE_ROWS, OF_PROFILE(thread_times), thread_time_columns,
     MERGE_APPEND},
    {"stored_waits", TABLE_ROWS, OF_PROFILE(waits), wait_columns, MERGE_APPEND},
    {"stored_parallels", TABLE_ROWS, OF_PROFILE(parallels), parallel_columns, MERGE_APPEND},
    {"stored_heaps", TABLE_ROWS, OF_PROFILE(heaps), heap_columns, MERGE_APPEND},
    {"stored_heap_totals", TABLE_PACKED, OF_PROFILE(heap_totals), heap_total_columns, MERGE_APPEND},
    {"stored_timeline", TABLE_ROWS, OF_PROFILE(timeline), timeline_columns, MERGE_APPEND},
    {"stored_stacks", TABLE_PACKED, OF_PROFILE(stacks), stack_columns, MERGE_UNIFY},
    {"stored_samples", TABLE_PACKED, OF_PROFILE(samples), sample_columns, MERGE_APPEND},
    {0},
};
