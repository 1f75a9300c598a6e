/* The `roofs` view. */
#include "common/base/alloc.h"
#include "tool/views/view.h"

enum { KIND, THREADS, VECTOR_BITS, KERNEL, GFLOPS, GBYTES, DATA_BYTES };

static const struct column columns[] = {
    [KIND] = {"kind", "Roof", COLUMN_TEXT, SOURCE_TIMED, false},
    [THREADS] = {"threads", "Threads", COLUMN_ID, SOURCE_TIMED, false},
    [VECTOR_BITS] = {"vector_bits", "Vector bits", COLUMN_ID, SOURCE_TIMED, false},
    [KERNEL] = {"kernel", "Kernel", COLUMN_TEXT, SOURCE_TIMED, false},
    [GFLOPS] = {"gflop_per_s", "GFLOP/s", COLUMN_REAL, SOURCE_TIMED, false},
    [GBYTES] = {"gbyte_per_s", "GB/s", COLUMN_REAL, SOURCE_TIMED, false},
    [DATA_BYTES] = {"data_bytes", "Data bytes", COLUMN_COUNT, SOURCE_TIMED, false},
};

void view_roofs(const struct view_request *request, struct table *table)
{
    table_add_columns(table, columns, COUNT_OF(columns));
    table->sort_column = THREADS;
    table->if_empty = "This result holds no roofs; 'sonde roofline' makes one that does.";
    VEC_EACH(roof, &request->selection->profile->roofs) {
        union cell *row = table_add_row(table, NONE);
        bool is_bandwidth = roof->kind >= ROOF_L1;

        row[KIND] = cell_text(roof_kind_name(roof->kind));
        row[THREADS] = cell_whole(roof->threads);
        row[KERNEL] = cell_text(roof->kernel);
        row[is_bandwidth ? GBYTES : GFLOPS].real = (double)roof->per_second / 1e9;
        if (roof->vector_bits)
            row[VECTOR_BITS] = cell_whole(roof->vector_bits);
        if (is_bandwidth)
            row[DATA_BYTES] = cell_whole(roof->data_bytes);
    }
}
