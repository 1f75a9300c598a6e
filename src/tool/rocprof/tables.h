/* A graph as the `|`-separated text and the JSON that scripts for rocprofiler-systems read. */
#ifndef SONDE_ROCPROF_TABLES_H
#define SONDE_ROCPROF_TABLES_H

#include "common/stream/rank.h"
#include "tool/rocprof/graph.h"

#include <stdio.h>

struct graph_file {
    struct graph graph;
    size_t thread_count;
    struct raw_rank rank;
};

/* Also the stem of its files. */
const char *graph_metric_name(enum graph_metric metric);

void graph_print_text(FILE *out, const struct graph_file *file);
void graph_print_json(FILE *out, const struct graph_file *file);

#endif
