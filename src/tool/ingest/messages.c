#include "tool/ingest/messages.h"

#include "common/base/hash.h"
#include "common/base/map.h"

/* Until the ids are given, `id` stands for the message's channel. */
void messages_add(struct messages *messages, const struct raw_message *raw)
{
    uint64_t pair = map_pair((uint32_t)raw->sender, (uint32_t)raw->receiver);
    uint64_t channel = hash_add(hash_add(raw->communicator, pair), (uint32_t)raw->tag);

    VEC_PUSH(&messages->ends,
             (struct message_end){raw->number, channel, raw->posted, raw->is_receive != 0});
}

static int by_posting(const void *left, const void *right)
{
    const struct message_end *a = left, *b = right;

    return COMPARE(a->posted, b->posted);
}

static int by_number(const void *left, const void *right)
{
    const struct message_end *a = left, *b = right;

    return COMPARE(a->number, b->number);
}

static void give_ids(struct messages *messages)
{
    struct map seen[2] = {0}; /* how many of a channel were sent, and received */

    VEC_SORT(&messages->ends, by_posting);
    VEC_EACH(end, &messages->ends) {
        uint32_t earlier = map_intern(&seen[end->is_receive], end->id, 0);

        map_set(&seen[end->is_receive], end->id, earlier + 1);
        end->id = hash_number(end->id + earlier);
    }
    VEC_SORT(&messages->ends, by_number);
    map_free(&seen[0]);
    map_free(&seen[1]);
    messages->has_ids = true;
}

const struct message_end *messages_find(struct messages *messages, uint64_t number)
{
    if (!messages->ends.count)
        return NULL;
    if (!messages->has_ids)
        give_ids(messages);
    return bsearch(&(struct message_end){.number = number}, messages->ends.items,
                   messages->ends.count, sizeof *messages->ends.items, by_number);
}
