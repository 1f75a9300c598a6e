/* The columns of `functions` that spread its times over ranks. */
#ifndef SONDE_VIEWS_FUNCTION_SPREAD_H
#define SONDE_VIEWS_FUNCTION_SPREAD_H

#include "tool/views/spread.h"
#include "tool/views/view.h"

struct function_spread {
    struct spreads spreads;           /* two for each function; the caller frees `by_key` */
    size_t self_column, total_column; /* the second is NONE if nobody will read it */
};

/* Adds nothing unless ranks are selected. */
struct function_spread function_spread_add(const struct view_request *request, struct table *table);
void function_spread_fill(const struct function_spread *spread, union cell *row, uint32_t function);

#endif
