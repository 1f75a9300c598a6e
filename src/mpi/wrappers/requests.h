/* Follows the requests whose bytes are not known when they are made: receives, whose bytes go to
 * the site that started them once they arrive, and persistent ones. Any thread may complete one. */
#ifndef SONDE_MPI_REQUESTS_H
#define SONDE_MPI_REQUESTS_H

#include "mpi/wrappers/transfers.h"

/* `is_real` is false for a receive from MPI_PROC_NULL, whose request may be a shared one. */
void requests_expect(const struct call *call, MPI_Request request, bool is_real);
void requests_expect_read(const struct call *call, MPI_Request request, MPI_Count count);
void requests_exchange(struct call *call, MPI_Request request, struct side out, struct side in);

void requests_prepare_send(const struct call *call, MPI_Request request, uint64_t bytes, int peer,
                           int tag);
void requests_prepare_receive(const struct call *call, MPI_Request request, int peer);
void requests_prepare_parts(const struct call *call, MPI_Request request, uint64_t bytes, int peer,
                            int tag);
/* Any other that moves `bytes` each time it is started. */
void requests_prepare(MPI_Request request, uint64_t bytes);

/* Before a start, and after it. */
void requests_note(struct call *call, int count, const MPI_Request *requests);
void requests_start(struct call *call, int count, const MPI_Request *requests);
void requests_forget(const MPI_Request *request);

/* Before a wait or test with one status, or with one for each request. If a receive is among the
 * requests, an ignored status is replaced. */
void requests_watch(struct call *call, int count, const MPI_Request *requests, MPI_Status **status);
void requests_watch_all(struct call *call, int count, const MPI_Request *requests,
                        MPI_Status **statuses);

/* After it: `count` requests are complete, which `indices` lists, or else the first ones. */
void requests_complete(struct call *call, int count, const int *indices,
                       const MPI_Status *statuses);
/* After any call that has failed. True if its statuses tell of requests that did not. */
bool requests_fail(struct call *call, int code);

#endif
