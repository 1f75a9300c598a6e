/* The counter tracks that every traced process has: its memory and its use of the CPUs. */
#ifndef SONDE_TRACE_GAUGES_H
#define SONDE_TRACE_GAUGES_H

/* Both do nothing unless the run is traced. The first is for the sampler's ticks, and reads only
 * when that is due; the second is for the start and the end of a process image. */
void gauges_tick(void);
void gauges_read(void);

#endif
