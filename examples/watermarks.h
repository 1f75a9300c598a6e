/* The library Simple, of watermarks-library.c. */
#ifndef WATERMARKS_H
#define WATERMARKS_H

void simple_init(void);
/* Iterates from x until a value lies between 0.61 and 0.69; returns the sum of the values. */
double simple_compute(double x);

#endif
