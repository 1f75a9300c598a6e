/* The first screen's lines about the heap. */
#ifndef SONDE_RENDER_HEAP_H
#define SONDE_RENDER_HEAP_H

#include "tool/render/terminal.h"
#include "tool/views/selection.h"

/* Prints nothing unless the run recorded allocations. */
void heap_print(const struct terminal *terminal, const struct selection *selection);

#endif
