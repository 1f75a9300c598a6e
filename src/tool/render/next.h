/* The commands that the first screen suggests. */
#ifndef SONDE_RENDER_NEXT_H
#define SONDE_RENDER_NEXT_H

#include "tool/render/terminal.h"
#include "tool/views/summary.h"

struct next_facts {
    const struct summary *summary;
    const struct selection *computing; /* the summary's, but for the time inside MPI */
    const char *result_path;
    bool has_waits;  /* the screen shows some */
    bool only_waits; /* and no functions */
};

void next_print(const struct terminal *terminal, const struct next_facts *facts);

#endif
