/* Plain sentences on what makes a run slow. A new kind is a file in this folder, and a row in
 * the table of findings.c. */
#ifndef SONDE_VIEWS_FINDINGS_H
#define SONDE_VIEWS_FINDINGS_H

#include "tool/views/selection.h"

struct finding {
    const char *kind;   /* a stable snake_case key */
    const char *text;   /* the evidence and the saving, with the user's own bytes in it */
    uint64_t saving_ns; /* the most wall time that a remedy could save; within the run's */
    struct frame place; /* where to look; the function may be NONE */
};

struct findings {
    VEC(struct finding) list; /* the greatest saving first */
    struct arena text;
};

/* None for a perturbed run, or under a filter that passes only a part of a thread's time. */
struct findings findings_of(const struct selection *selection);
void findings_free(struct findings *findings);

#endif
