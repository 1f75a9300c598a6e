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
    uint64_t cpu_ns;      /* of those threads */
    uint64_t own_wall_ns; /* the run less the longest wait for a CPU: as on an idle machine */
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
/* The most that sharing the same work out better could save, given the CPUs. */
double inquiry_spare_ns(const struct inquiry *inquiry);
/* The wall time that CPU time stands for, given by thread. */
double inquiry_wall_of_cpu(const struct inquiry *inquiry, const uint64_t *cpu_ns);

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
};

/* The format gives the evidence, as a sentence without its full stop. */
void inquiry_report(const struct inquiry *inquiry, struct claim claim, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void find_held_locks(const struct inquiry *inquiry);
void find_page_faults(const struct inquiry *inquiry);
void find_uneven_threads(const struct inquiry *inquiry);
void find_uneven_regions(const struct inquiry *inquiry);
void find_late_rank(const struct inquiry *inquiry);
void find_crowding(const struct inquiry *inquiry);
void find_scalar_loop(const struct inquiry *inquiry);

#endif
