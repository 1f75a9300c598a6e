/* What a timeline's events are. The numbers are stored in results, so a new one goes last. */
#ifndef SONDE_BASE_TRACE_CATEGORY_H
#define SONDE_BASE_TRACE_CATEGORY_H

enum trace_category {
    TRACE_REGION,
    TRACE_WAIT,
    TRACE_IO,
    TRACE_MPI,
    TRACE_OPENMP,
    TRACE_USER, /* the program's own marks and ranges */
    TRACE_NOTE, /* sonde's own remarks */
    TRACE_CATEGORIES
};

enum trace_unit { TRACE_UNIT_NONE, TRACE_UNIT_BYTES, TRACE_UNIT_CPUS, TRACE_UNITS };

#endif
