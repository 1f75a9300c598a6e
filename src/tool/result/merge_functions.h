/* A run reads a packaged library's debug info only if it spent long there. So two parts may know
 * one function differently: by its source, and by its symbol alone. */
#ifndef SONDE_RESULT_MERGE_FUNCTIONS_H
#define SONDE_RESULT_MERGE_FUNCTIONS_H

#include "tool/result/profile.h"

/* Folds each function without a source into the one with, that has its address or its symbol. */
void functions_reconcile(struct profile *whole);

#endif
