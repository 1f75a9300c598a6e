/* Lines that say which programs, and which stripped objects, have the time. */
#ifndef SONDE_RENDER_SHARES_H
#define SONDE_RENDER_SHARES_H

#include "tool/render/terminal.h"
#include "tool/views/selection.h"

/* Prints nothing unless several programs have a share that matters. */
void shares_print_programs(const struct terminal *terminal, const struct selection *selection);
/* Says how to get the missing names, if enough is in functions without them. */
void shares_print_stripped(const struct terminal *terminal, const struct selection *selection);

#endif
