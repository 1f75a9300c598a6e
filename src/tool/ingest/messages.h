/* Gives both ends of an MPI message one id, though each is ingested without the other. MPI keeps
 * the order of messages with one communicator, sender, receiver and tag: so the nth such send to
 * be posted meets the nth such receive. */
#ifndef SONDE_INGEST_MESSAGES_H
#define SONDE_INGEST_MESSAGES_H

#include "common/base/vec.h"
#include "common/stream/trace_record.h"

#include <stdbool.h>

struct message_end {
    uint64_t number; /* the stream's */
    uint64_t id, posted;
    bool is_receive;
};

/* Of one process image. A zeroed one is empty. */
struct messages {
    VEC(struct message_end) ends;
    bool has_ids;
};

void messages_add(struct messages *messages, const struct raw_message *raw);
/* Only once all have been added. NULL if there is none. */
const struct message_end *messages_find(struct messages *messages, uint64_t number);

#endif
