/* Sonde as a tool of LLVM's OpenMP library. */
#ifndef SONDE_PRELOAD_OPENMP_OMPT_H
#define SONDE_PRELOAD_OPENMP_OMPT_H

#include <stdint.h>

/* Names the code of the region that the caller is about to start through a GOMP_ wrapper. */
void ompt_expect_region(uintptr_t body);

#endif
