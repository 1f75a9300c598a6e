/* Code with every shape of frame, built in several ways as libraries for the unwinder's tests. */
#ifndef SONDE_TESTS_UNWIND_SHAPES_H
#define SONDE_TESTS_UNWIND_SHAPES_H

typedef void callback(void);

/* Each library has `run`, which calls `visit` from the bottom of each shape. */
typedef void shapes_function(callback *visit);
#ifdef __cplusplus
extern "C" shapes_function run;
#else
shapes_function run;
#endif

#define NAMED __attribute__((noinline))
/* Stops a tail call, and keeps `value` alive. */
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

#endif
