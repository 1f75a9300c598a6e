#ifndef SONDE_EXACT_WHOLE_PROCESS_H
#define SONDE_EXACT_WHOLE_PROCESS_H

#include "exact/exact.h"

/* exact_count_process, for a process that is being sampled too. */
enum exact_trouble exact_count_recorded_process(const struct exact_observer *observer)
    EXPORTED(exact_count_recorded_process);

#endif
