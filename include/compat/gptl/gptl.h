/* GPTL's C interface, over sonde's region timers.
 *
 * A function returns 0, or -1 after a line on stderr that starts "GPTL error:". `t` is a thread's
 * index, or negative for the caller. A name has 1 to 63 bytes. Times are in seconds. */
#ifndef GPTL_H
#define GPTL_H

/* For GPTLsetoption. Those marked * are on until switched off. */
typedef enum {
    GPTLsync_mpi = 0,         /* time a barrier before MPI's collective calls */
    GPTLwall = 1,             /* * report elapsed time */
    GPTLcpu = 2,              /* measure each thread's user and system time */
    GPTLabort_on_error = 3,   /* an error ends the process with status 255 */
    GPTLoverhead = 4,         /* * report what the timers cost */
    GPTLdepthlimit = 5,       /* time this many levels only */
    GPTLverbose = 6,          /* tell of settings on stdout */
    GPTLnarrowprint = 7,      /* no effect: columns are always narrow */
    GPTLpercent = 9,          /* report each time as a share of the first timer's */
    GPTLpersec = 10,          /* * report events as rates too */
    GPTLmultiplex = 11,       /* no effect: events share counters when they must */
    GPTLdopr_preamble = 12,   /* * explain the report's columns */
    GPTLdopr_threadsort = 13, /* * report the threads side by side */
    GPTLdopr_multparent = 14, /* * list the parents of timers that have several */
    GPTLdopr_collision = 15,  /* report how many timers and call paths each thread has */
    GPTLprint_method = 16,    /* a GPTLMethod */
    GPTLdopr_memusage = 27,   /* log the growth of the resident set at starts and stops */
    GPTLtablesize = 50,       /* over 1; no effect, as tables grow by themselves */
    GPTLmaxthreads = 51,      /* refuse threads of this index and above */
    GPTLonlyprint_rank0 = 52, /* under MPI, only rank 0 prints warnings */
    GPTLmem_growth = 53,      /* the percentage of growth that GPTLdopr_memusage waits for */

    /* Ratios of counted events. */
    GPTL_IPC = 17,
    GPTL_CI = 18,
    GPTL_FPC = 19,
    GPTL_FPI = 20,
    GPTL_LSTPI = 21,
    GPTL_DCMRT = 22,
    GPTL_LSTPDCM = 23,
    GPTL_L2MRT = 24,
    GPTL_LSTPL2M = 25,
    GPTL_L3MRT = 26
} GPTLoption;

/* For GPTLsetutr. All mean sonde's clock, except GPTLplacebo, under which every time is 0. */
typedef enum {
    GPTLgettimeofday = 1,
    GPTLnanotime = 2,
    GPTLread_real_time = 3,
    GPTLmpiwtime = 4,
    GPTLclockgettime = 5,
    GPTLpapitime = 6,
    GPTLplacebo = 7
} GPTLFuncoption;

/* Where the report puts a timer that has several parents. */
typedef enum {
    GPTLfirst_parent = 1,
    GPTLlast_parent = 2,
    GPTLmost_frequent = 3, /* the default */
    GPTLfull_tree = 4      /* under each of them */
} GPTLMethod;

#ifdef __cplusplus
extern "C" {
#endif

/* Only before GPTLinitialize. */
int GPTLsetoption(int option, int value);
int GPTLsetutr(int clock);

int GPTLinitialize(void);
/* Writes nothing; drops the timers and options, and permits another GPTLinitialize. */
int GPTLfinalize(void);

int GPTLstart(const char *name);
int GPTLstop(const char *name);
/* A handle belongs to one name, in all threads. A start fills in a handle that is 0. */
int GPTLinit_handle(const char *name, int *handle);
int GPTLstart_handle(const char *name, int *handle);
int GPTLstop_handle(const char *name, int *handle);
/* Counts one call that the program timed itself. */
int GPTLstartstop_val(const char *name, double seconds);

/* While disabled, starts and stops return 0 and do nothing, in all threads. */
int GPTLenable(void);
int GPTLdisable(void);
/* Zero and stop timers in all threads; the others must not be timing meanwhile. */
int GPTLreset(void);
int GPTLreset_timer(const char *name); /* from thread 0 */

/* The time since GPTLinitialize, and the CPU time of the process. */
int GPTLstamp(double *wall, double *usr, double *sys);

/* Write the report to timing.NNNNNN or to `path`; to stderr if that fails or is "stderr". */
int GPTLpr(int id);
int GPTLpr_file(const char *path);

/* Totals are those of the calls that have ended. */
int GPTLquery(const char *name, int t, int *count, int *is_running, double *wall, double *usr,
              double *sys, long long *counters, int most_counters);
int GPTLget_wallclock(const char *name, int t, double *seconds);
int GPTLget_wallclock_latest(const char *name, int t, double *seconds);
int GPTLget_count(const char *name, int t, int *count);
/* The greatest total of any thread, and its excess over the mean. From thread 0. */
int GPTLget_threadwork(const char *name, double *greatest, double *imbalance);
/* Timers are numbered from 0 in order of first use. A name that fills `size` gets no NUL. */
int GPTLget_nregions(int t, int *count);
int GPTLget_regionname(int t, int number, char *name, int size);

/* Events. GPTLsetoption(code, 1) switches one on: a ratio, a preset of papi.h, or a code from here.
 * The first three calls may come before GPTLinitialize. A name needs room for 128 bytes. */
int GPTL_PAPIlibraryinit(void);
int GPTLevent_name_to_code(const char *name, int *code);
int GPTLevent_code_to_name(int code, char *name);
int GPTLget_eventvalue(const char *name, const char *event, int t, double *value);
/* The counts, in the order in which events first needed them. A ratio needs two. */
int GPTLquerycounters(const char *name, int t, long long *counters);

/* In megabytes of 2^20 bytes: the peak resident set; the present size and resident set. */
int GPTLget_memusage(float *peak);
int GPTLget_procsiz(float *size, float *resident);
/* To stdout. */
int GPTLprint_memusage(const char *tag);
int GPTLprint_rusage(const char *tag);

/* These return the count. */
int GPTLnum_errors(void);
int GPTLnum_warn(void);

#ifdef __cplusplus
}
#endif

/* Programs for older GPTLs expect the MPI calls here. sonde-gptl-MPI defines the second name. */
#if defined(MPI_VERSION) || defined(SONDE_GPTL_MPI)
#include "gptlmpi.h"
#endif

#endif
