/* What the finders share. Each adds what it finds through inquiry_report. */
#ifndef SONDE_VIEWS_FINDINGS_INQUIRY_H
#define SONDE_VIEWS_FINDINGS_INQUIRY_H

#include "tool/result/program_frames.h"
#include "tool/views/amounts.h"
#include "tool/views/findings/findings.h"
#include "tool/views/wall_split.h"

#define NO_PLACE ((struct frame){NONE, NONE, 0})

struct inquiry {
    const struct selection *selection;
    const struct profile *profile;
    bool *threads; /* the selected ones, less those of an MPI job's launcher */
    struct wall_split split;
    struct program_frames program;
    bool *is_users;   /* by function: an own one, and not of an installed library or interpreter */
    uint32_t *blamed; /* by stack: the last such frame, or else the last own one, or NONE */
    uint64_t cpu_ns;  /* of those threads */
    double own_wall_ns; /* about the length of the run on an idle machine */
    struct findings *findings;
};

struct inquiry inquiry_open(const struct selection *selection, struct findings *findings);
void inquiry_close(struct inquiry *inquiry);

static inline bool inquiry_holds(const struct inquiry *inquiry, const struct sample *sample)
{
    return sample->thread != NONE && inquiry->threads[sample->thread];
}

/* Whether a saving is worth the reader's attention. */
bool inquiry_is_notable(const struct inquiry *inquiry, double saving_ns);
/* The wall time that CPU time stands for, given by thread. */
double inquiry_wall_of_cpu(const struct inquiry *inquiry, const uint64_t *cpu_ns);

/* How many times longer a thread's running takes for its waits for a CPU. */
double inquiry_stretch(const struct inquiry *inquiry, uint32_t thread);
/* The most CPU time that `samples` samples of `ns` in all may stand for, of `all_ns` sampled. */
double inquiry_upper_ns(double ns, double samples, double all_ns);
/* Whether a finding of that kind has been made. */
bool inquiry_has(const struct inquiry *inquiry, const char *kind);

/* What a remedy would do for one thread. */
struct relief {
    double gone_ns;     /* the wall time that it takes away */
    double gone_cpu_ns; /* the part of that which now counts as work */
    double kept_ns;     /* sleep, input and output that are known to stay */
};

/* A bound on the wall time saved, however the threads depend on one another. */
double inquiry_most_saved(const struct inquiry *inquiry, const struct relief *by_thread);

struct presence {
    double ns;           /* in which any of them was alive */
    double most_threads; /* that were alive at once */
};

struct presence inquiry_presence(const struct inquiry *inquiry, const bool *chosen_threads);

/* The frame to blame for a stack: as program_caller, but the user's if there is one. */
struct frame inquiry_caller(const struct inquiry *inquiry, uint32_t stack);
/* Of times by frame: the function with the most, at its line with the most. */
struct frame inquiry_heaviest(const struct inquiry *inquiry, const double *by_frame);

/* These texts live as long as the findings. */
const char *inquiry_name(const struct inquiry *inquiry, uint32_t function);
/* "solve (main.c:12)" */
const char *inquiry_place(const struct inquiry *inquiry, struct frame place);

static inline struct number_text time_text(double ns)
{
    return number_duration(ns > 0 ? (uint64_t)ns : 0);
}

/* `remedy` is the subject of "could save at most ...". */
struct claim {
    const char *kind, *remedy;
    double saving_ns;
    struct frame place;
    double cpu_saving_ns; /* if not 0, the text gives this first */
};

/* The format gives the evidence, as a sentence without its full stop. */
void inquiry_report(const struct inquiry *inquiry, struct claim claim, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void find_held_locks(const struct inquiry *inquiry);
void find_page_faults(const struct inquiry *inquiry);
void find_uneven_threads(const struct inquiry *inquiry);
void find_uneven_regions(const struct inquiry *inquiry);
void find_serial_part(const struct inquiry *inquiry);
void find_spinning(const struct inquiry *inquiry);
void find_late_rank(const struct inquiry *inquiry);
void find_crowding(const struct inquiry *inquiry);
void find_scalar_loop(const struct inquiry *inquiry);

#endif
