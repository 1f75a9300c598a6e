/* GPTL's thread indexes: the OpenMP thread number where that tells a thread from the others, else
 * the order of first use. The thread that initialized is 0. Several threads may share an index. */
#ifndef SONDE_GPTL_THREADS_H
#define SONDE_GPTL_THREADS_H

/* Starts the numbering afresh, from the thread that initializes. */
void gptl_threads_begin(void);

/* The caller's, which it keeps until GPTLfinalize. */
int gptl_thread_index(void);

/* One more than the highest index so far. */
int gptl_thread_count(void);

/* The same, but counting the members of an OpenMP team that have timed nothing. */
int gptl_team_size(void);

/* The index that a call's `t` stands for; or -1, after an error. */
int gptl_thread_chosen(const char *call, int t);

#endif
