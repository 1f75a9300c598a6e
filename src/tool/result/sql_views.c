#include "tool/result/sql_views.h"

#include "tool/result/table_writer.h"
#include "tool/result/totals.h"

#define RECORD struct function_total
static const struct stored_column function_columns[] = {
    {NUMBER(self.ns)}, {NUMBER(self.kernel_ns)}, {NUMBER(self.samples)}, {NUMBER(total_ns)}, {0},
};
#undef RECORD

#define RECORD struct self_cost
static const struct stored_column thread_columns[] = {
    {NUMBER(ns)},
    {NUMBER(kernel_ns)},
    {NUMBER(samples)},
    {0},
};
#undef RECORD

#define RECORD struct line_total
static const struct stored_column line_columns[] = {
    {FIELD(frame.function, STORED_INDEX)},
    {FIELD(frame.file, STORED_INDEX)},
    {NUMBER(frame.line)},
    {NUMBER(self.ns)},
    {NUMBER(self.kernel_ns)},
    {NUMBER(self.samples)},
    {0},
};
#undef RECORD

#define RECORD struct line_count
#define MEASURE(id, column, ...) \
    {.name = (column),           \
     .kind = STORED_NUMBER,      \
     .size = sizeof(int64_t),    \
     .offset = offsetof(RECORD, of[MEASURE_##id])},
static const struct stored_column line_count_columns[] = {
    {FIELD(frame.function, STORED_INDEX)},
    {FIELD(frame.file, STORED_INDEX)},
    {NUMBER(frame.line)},
#include "common/isa/measures.def"
    {0},
};
#undef MEASURE
#undef RECORD

#define RECORD struct call_total
static const struct stored_column call_columns[] = {
    {FIELD(parent, STORED_INDEX)},
    {FIELD(function, STORED_INDEX)},
    {NUMBER(self_ns)},
    {NUMBER(total_ns)},
    {NUMBER(omitted_ns)},
    {0},
};
#undef RECORD

#define RECORD struct region_total
static const struct stored_column region_columns[] = {
    {NUMBER(sum.calls)},       {NUMBER(sum.ended_calls)},
    {NUMBER(sum.open_calls)},  {NUMBER(sum.unended_calls)},
    {NUMBER(sum.total_ns)},    {NUMBER(sum.self_ns)},
    {NUMBER(sum.ended_ns)},    {NUMBER(sum.least_ns)},
    {NUMBER(sum.greatest_ns)}, {NUMBER(sum.deviation_ns)},
    {NUMBER(threads)},         {NUMBER(fastest.ns)},
    {NUMBER(slowest.ns)},      {NUMBER(self_cpu_ns)},
    {NUMBER(total_cpu_ns)},    {0},
};
#undef RECORD

#define RECORD struct frame
static const struct stored_column caller_columns[] = {
    {FIELD(function, STORED_INDEX)},
    {FIELD(file, STORED_INDEX)},
    {NUMBER(line)},
    {0},
};
#undef RECORD

#define RECORD struct wait_place
static const struct stored_column wait_place_columns[] = {
    {FIELD(caller.function, STORED_INDEX)},
    {FIELD(caller.file, STORED_INDEX)},
    {NUMBER(caller.line)},
    {FIELD(holder.function, STORED_INDEX)},
    {TEXT(kind)},
    {0},
};
#undef RECORD

#define RECORD struct heap_line
static const struct stored_column heap_line_columns[] = {
    {FIELD(process, STORED_INDEX)},
    {FIELD(frame.function, STORED_INDEX)},
    {FIELD(frame.file, STORED_INDEX)},
    {NUMBER(frame.line)},
    {NUMBER(sum.allocations)},
    {NUMBER(sum.bytes)},
    {NUMBER(sum.at_peak_bytes)},
    {NUMBER(sum.stack_peak_bytes)},
    {NUMBER(sum.leaks)},
    {NUMBER(sum.leaked_bytes)},
    {0},
};
#undef RECORD

static const struct stored_table total_tables[] = {
    {"total_waits", TABLE_ROWS, VECTOR(struct totals, wait_places), wait_place_columns, MERGE_RUN},
    {"total_functions", TABLE_ROWS, VECTOR(struct totals, functions), function_columns, MERGE_RUN},
    {"total_threads", TABLE_ROWS, VECTOR(struct totals, threads), thread_columns, MERGE_RUN},
    {"total_lines", TABLE_ROWS, VECTOR(struct totals, lines), line_columns, MERGE_RUN},
    {"total_line_counts", TABLE_ROWS, VECTOR(struct totals, line_counts), line_count_columns,
     MERGE_RUN},
    {"total_calls", TABLE_ROWS, VECTOR(struct totals, calls), call_columns, MERGE_RUN},
    {"total_regions", TABLE_ROWS, VECTOR(struct totals, regions), region_columns, MERGE_RUN},
    {"total_heap_lines", TABLE_ROWS, VECTOR(struct totals, heap_lines), heap_line_columns,
     MERGE_RUN},
    {"total_directives", TABLE_ROWS, VECTOR(struct totals, directives), caller_columns, MERGE_RUN},
    {"total_mpi_callers", TABLE_ROWS, VECTOR(struct totals, mpi_callers), caller_columns,
     MERGE_RUN},
    {0},
};

/* The figures of a struct region_timer whose columns' names start with `of`. */
#define TIMER_FIGURES(of)                                                              \
    " [" of "calls] AS calls, [" of "open_calls] AS open_calls,"                       \
    " [" of "unended_calls] AS unended_calls, [" of "self_ns] / 1e9 AS self_wall_s,"   \
    " [" of "total_ns] / 1e9 AS total_wall_s,"                                         \
    " [" of "ended_ns] / 1e9 / nullif([" of "ended_calls], 0) AS mean_wall_s,"         \
    " CASE WHEN [" of "ended_calls] THEN [" of "least_ns] / 1e9 END AS min_wall_s,"    \
    " CASE WHEN [" of "ended_calls] THEN [" of "greatest_ns] / 1e9 END AS max_wall_s," \
    " CASE WHEN [" of "ended_calls] THEN [" of "deviation_ns] / 1e9 END AS stddev_wall_s"

/* The numbers of enums are spelled out here; tests/unit/test_stored_numbers.c pins them. */
static const char *const views[] = {
    "CREATE VIEW run AS SELECT"
    " (SELECT group_concat(word, ' ') FROM stored_arguments) AS command, host, sonde_version,"
    " strftime('%Y-%m-%dT%H:%M:%SZ', start_unix_ns / 1000000000, 'unixepoch') AS started,"
    " wall_ns / 1e9 AS wall_s, cpu_ns / 1e9 AS cpu_s,"
    " (SELECT total(self_cpu_s) FROM functions WHERE kind <> 'remainder') AS attributed_cpu_s,"
    " (SELECT ifnull(sum(samples), 0) FROM functions) AS samples, asked_hz,"
    " CASE triggers WHEN 1 THEN 'perf' WHEN 2 THEN 'timer' WHEN 3 THEN 'perf,timer' END"
    " AS triggers, cpus,"
    " CASE ending WHEN 1 THEN ending_code END AS exit_status,"
    " CASE ending WHEN 2 THEN ending_code END AS signal,"
    " CASE counting WHEN 1 THEN 1 WHEN 2 THEN 0 END AS counts_complete"
    " FROM stored_run",

    "CREATE VIEW dropped AS SELECT cause, count FROM stored_drops",

    "CREATE VIEW notes AS SELECT kind, text FROM stored_notes",

    "CREATE VIEW functions AS SELECT f.id, f.name, full_name, symbol_name,"
    " CASE kind WHEN 0 THEN 'named' WHEN 1 THEN 'unnamed' WHEN 2 THEN 'marker'"
    " ELSE 'remainder' END AS kind,"
    " o.id AS object_id, o.name AS object, s.path AS file, nullif(line, 0) AS line,"
    " [self.ns] / 1e9 AS self_cpu_s, [self.kernel_ns] / 1e9 AS self_kernel_s,"
    " total_ns / 1e9 AS total_cpu_s, [self.samples] AS samples"
    " FROM stored_functions f JOIN total_functions t ON t.id = f.id"
    " JOIN stored_objects o ON o.id = f.object LEFT JOIN stored_files s ON s.id = f.file"
    " WHERE total_ns > 0 OR [self.samples] > 0",

    "CREATE VIEW lines AS SELECT f.id AS function_id, f.name, s.path AS file,"
    " nullif([frame.line], 0) AS line, [self.ns] / 1e9 AS self_cpu_s,"
    " [self.kernel_ns] / 1e9 AS self_kernel_s, [self.samples] AS samples"
    " FROM total_lines JOIN stored_functions f ON f.id = [frame.function]"
    " LEFT JOIN stored_files s ON s.id = [frame.file]",

    "CREATE VIEW line_counts AS SELECT f.id AS function_id, f.name, s.path AS file,"
    " nullif([frame.line], 0) AS line"
#define MEASURE(id, column, ...) ", " column
#include "common/isa/measures.def"
#undef MEASURE
    " FROM total_line_counts JOIN stored_functions f ON f.id = [frame.function]"
    " LEFT JOIN stored_files s ON s.id = [frame.file]",

    "CREATE VIEW function_counts AS SELECT f.id AS function_id, f.name, o.name AS object"
#define MEASURE(id, column, ...) ", sum(" column ") AS " column
#include "common/isa/measures.def"
#undef MEASURE
    " FROM total_line_counts JOIN stored_functions f ON f.id = [frame.function]"
    " JOIN stored_objects o ON o.id = f.object GROUP BY f.id",

    "CREATE VIEW calltree AS SELECT c.id, nullif(parent, -1) AS parent_id, f.id AS function_id,"
    " name, self_ns / 1e9 AS self_cpu_s, total_ns / 1e9 AS total_cpu_s,"
    " omitted_ns / 1e9 AS omitted_cpu_s"
    " FROM total_calls c JOIN stored_functions f ON f.id = c.function",

    "CREATE VIEW stacks AS WITH RECURSIVE up(next, stack, cpu_s) AS ("
    "SELECT parent_id, name, self_cpu_s FROM calltree WHERE self_cpu_s > 0"
    " UNION ALL SELECT id, '[lighter calls]', omitted_cpu_s FROM calltree WHERE omitted_cpu_s > 0"
    " UNION ALL SELECT parent_id, name || ';' || stack, cpu_s FROM up JOIN calltree ON id = next)"
    " SELECT stack, cpu_s FROM up WHERE next IS NULL",

    "CREATE VIEW regions AS SELECT p.id, nullif(parent, -1) AS parent_id, name, threads,"
    " [fastest.ns] / 1e9 AS thread_min_wall_s, [slowest.ns] / 1e9 AS thread_max_wall_s,"
    " self_cpu_ns / 1e9 AS self_cpu_s, total_cpu_ns / 1e9 AS total_cpu_s," TIMER_FIGURES(
        "sum.") " FROM stored_region_paths p JOIN total_regions t ON t.id = p.id",

    "CREATE VIEW region_threads AS SELECT path AS region_id, thread AS thread_id, "
    "name," TIMER_FIGURES(
        "") " FROM stored_region_timers JOIN stored_region_paths p ON p.id = path",

    "CREATE VIEW region_paths AS WITH RECURSIVE up(region_id, next, path) AS ("
    "SELECT id, parent, name FROM stored_region_paths UNION ALL"
    " SELECT region_id, parent, name || '/' || path FROM up JOIN stored_region_paths ON id = next)"
    " SELECT region_id, path FROM up WHERE next = -1",

    "CREATE VIEW counts AS SELECT name AS event, nullif(process, -1) AS process_id,"
    " nullif(thread, -1) AS thread_id, nullif(path, -1) AS region_id,"
    " CASE WHEN flags & 4 THEN NULL WHEN is_real THEN [real] ELSE whole END AS value,"
    " flags & 1 AS scaled, flags & 6 > 0 AS incomplete"
    " FROM stored_counts JOIN stored_events e ON e.id = event",

    "CREATE VIEW counters AS SELECT event, CASE WHEN is_process_wide THEN process_id END"
    " AS process_id, sum(value) AS value, nullif(unit, '') AS unit,"
    " CASE source WHEN 0 THEN 'kernel' WHEN 1 THEN 'hardware' WHEN 2 THEN 'exact'"
    " WHEN 3 THEN 'program' ELSE 'estimate' END AS source,"
    " CASE WHEN is_process_wide THEN 'process' ELSE 'thread' END AS scope,"
    " max(scaled) AS scaled, max(incomplete) AS incomplete, meaning"
    " FROM counts JOIN stored_events ON name = event WHERE region_id IS NULL GROUP BY 1, 2",

    "CREATE VIEW job AS SELECT size AS ranks, nullif(library, '') AS library FROM stored_job"
    " WHERE size > 0",

    "CREATE VIEW ranks AS SELECT number AS rank, nullif(host, '') AS host,"
    " CASE state WHEN 0 THEN 'finished' WHEN 1 THEN 'ended_early' WHEN 2 THEN 'missing'"
    " ELSE 'unmeasured' END AS state,"
    " CASE WHEN state <> 2 THEN clock_offset_ns / 1e9 END AS clock_offset_s,"
    " CASE WHEN state < 2 THEN init_ns / 1e9 END AS init_s,"
    " CASE WHEN state < 2 THEN finalize_ns / 1e9 END AS finalize_s FROM stored_ranks",

    "CREATE VIEW mpi AS SELECT r.number AS rank, thread AS thread_id, c.name AS call,"
    " f.name AS caller, s.path AS file, nullif(at.line, 0) AS line, calls,"
    " bytes AS message_bytes, wall_ns / 1e9 AS wall_s"
    " FROM stored_mpi_calls c JOIN total_mpi_callers at ON at.id = c.id"
    " JOIN stored_threads t ON t.id = thread JOIN stored_processes p ON p.id = t.process"
    " LEFT JOIN stored_ranks r ON r.id = p.rank LEFT JOIN stored_functions f ON f.id = at.function"
    " LEFT JOIN stored_files s ON s.id = at.file",

    "CREATE VIEW openmp AS SELECT thread AS thread_id, f.name, s.path AS file,"
    " nullif(at.line, 0) AS line, level, most_threads AS threads, instances, open_instances,"
    " wall_ns / 1e9 AS wall_s, shares, work_ns / 1e9 AS work_s,"
    " implicit_ns / 1e9 AS implicit_barrier_s, explicit_ns / 1e9 AS explicit_barrier_s,"
    " lock_ns / 1e9 AS lock_s, imbalance_ns / 1e9 AS imbalance_s, is_estimate"
    " FROM stored_parallels p JOIN total_directives at ON at.id = p.id"
    " JOIN stored_functions f ON f.id = at.function LEFT JOIN stored_files s ON s.id = at.file",

    "CREATE VIEW traffic AS SELECT sender, receiver, sum(messages) AS messages,"
    " sum(bytes) AS message_bytes FROM stored_traffic GROUP BY 1, 2",

    "CREATE VIEW waits AS SELECT thread AS thread_id, at.kind, call, f.name AS caller,"
    " s.path AS file, nullif([caller.line], 0) AS line, nullif(w.object, '') AS target,"
    " h.name AS holder, calls, open_calls, bytes, wall_ns / 1e9 AS wall_s,"
    " blocked_ns / 1e9 AS blocked_s, is_wall_estimate AS is_estimate"
    " FROM stored_waits w JOIN total_waits at ON at.id = w.id"
    " LEFT JOIN stored_functions f ON f.id = [caller.function]"
    " LEFT JOIN stored_functions h ON h.id = [holder.function]"
    " LEFT JOIN stored_files s ON s.id = [caller.file]",

    "CREATE VIEW io AS SELECT target AS path, kind, call, caller, file, line, sum(calls) AS calls,"
    " sum(bytes) AS bytes, total(wall_s) AS wall_s, total(blocked_s) AS blocked_s,"
    " max(is_estimate) AS is_estimate FROM waits"
    " WHERE kind IN ('read', 'write', 'sync', 'open', 'connect', 'file_lock')"
    " GROUP BY 1, 2, 3, 4, 5, 6",

    "CREATE VIEW thread_times AS SELECT thread AS thread_id, user_ns / 1e9 AS user_wall_s,"
    " kernel_ns / 1e9 AS kernel_wall_s, spinning_ns / 1e9 AS spinning_s,"
    " blocked_ns / 1e9 AS blocked_s, queued_ns / 1e9 AS queued_s FROM stored_thread_times",

    "CREATE VIEW heap AS SELECT process AS process_id, f.id AS function_id, f.name,"
    " s.path AS file, nullif([frame.line], 0) AS line, [sum.allocations] AS allocations,"
    " [sum.bytes] AS allocated_bytes, [sum.at_peak_bytes] AS at_peak_bytes,"
    " [sum.stack_peak_bytes] AS stack_peak_bytes, [sum.leaks] AS leaks,"
    " [sum.leaked_bytes] AS leaked_bytes"
    " FROM total_heap_lines JOIN stored_functions f ON f.id = [frame.function]"
    " LEFT JOIN stored_files s ON s.id = [frame.file]",

    "CREATE VIEW heap_peaks AS SELECT process AS process_id, peak_bytes,"
    " CASE WHEN peak_bytes THEN peak_ns / 1e9 END AS peak_s,"
    " nullif(resident_peak_bytes, 0) AS resident_peak_bytes FROM stored_heaps",

    "CREATE VIEW roofs AS SELECT CASE kind WHEN 0 THEN 'double' WHEN 1 THEN 'single'"
    " WHEN 2 THEN 'L1' WHEN 3 THEN 'L2' WHEN 4 THEN 'L3' ELSE 'memory' END AS kind, threads,"
    " nullif(vector_bits, 0) AS vector_bits, kernel,"
    " CASE WHEN kind < 2 THEN per_second / 1e9 END AS gflop_per_s,"
    " CASE WHEN kind >= 2 THEN per_second / 1e9 END AS gbyte_per_s,"
    " nullif(data_bytes, 0) AS data_bytes FROM stored_roofs",

    "CREATE VIEW processes AS SELECT id, pid, parent_pid, name, command,"
    " start_ns / 1e9 AS start_s, end_ns / 1e9 AS end_s, cpu_ns / 1e9 AS cpu_s,"
    " (SELECT number FROM stored_ranks r WHERE r.id = p.rank) AS rank FROM stored_processes p",

    "CREATE VIEW threads AS SELECT t.id, p.id AS process_id, pid, tid, t.name,"
    " t.start_ns / 1e9 AS start_s, t.end_ns / 1e9 AS end_s, t.cpu_ns / 1e9 AS cpu_s,"
    " ns / 1e9 AS sampled_cpu_s, kernel_ns / 1e9 AS sampled_kernel_s, samples"
    " FROM stored_threads t JOIN total_threads s ON s.id = t.id"
    " JOIN stored_processes p ON p.id = t.process",

    "CREATE VIEW objects AS SELECT o.id, name, path, nullif(build_id, '') AS build_id,"
    " CASE state WHEN 0 THEN 'debug_info' WHEN 1 THEN 'symbols' WHEN 2 THEN 'stripped'"
    " WHEN 3 THEN 'changed' WHEN 4 THEN 'missing' ELSE 'no_file' END AS state,"
    " ifnull(spent, 0.0) AS self_cpu_s FROM stored_objects o LEFT JOIN"
    " (SELECT object_id, total(self_cpu_s) AS spent FROM functions GROUP BY 1) ON object_id = o.id",
};

int sql_views_write(sqlite3 *db, const struct profile *profile)
{
    struct totals totals = totals_of(profile);
    int status = tables_write(db, total_tables, &totals);

    totals_free(&totals);
    for (size_t i = 0; i < COUNT_OF(views) && status == SQLITE_OK; i++)
        status = sqlite3_exec(db, views[i], NULL, NULL, NULL);
    return status;
}
