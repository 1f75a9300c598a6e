#include "mpi/wrappers/arrows.h"

#include "common/base/hash.h"
#include "mpi/wrappers/job.h"
#include "mpi/wrappers/library.h"
#include "mpi/wrappers/table.h"
#include "runtime/trace/trace.h"

enum { RANKS_AT_ONCE = 256 };

/* All its members make a communicator together, so they count alike among those of one group.
 * Copies are counted by their original, since MPI_Comm_idup may start them in any order. */
struct identity {
    uint64_t group, remote_group; /* hashes of their members; equal but in an inter-communicator */
    uint64_t ordinal;
    int own_rank;
    bool has_strangers; /* from another MPI_COMM_WORLD, where it cannot get the same name */
};

static struct table identities = {.value_size = sizeof(struct identity)};
static struct table ordinals = {.value_size = sizeof(uint64_t)};
static struct table matches = {.value_size = sizeof(struct posting)};
static _Atomic uint64_t posted_count;
static _Atomic bool is_locked;

static bool is_wanted(void)
{
    return is_tracing() && world.exists;
}

static struct table_key key_of(uintptr_t handle)
{
    return (struct table_key){handle, 0};
}

/* Frees `group`. */
static uint64_t hash_members(MPI_Group group, int size, bool *has_strangers)
{
    int ranks[RANKS_AT_ONCE], world_ranks[RANKS_AT_ONCE];
    uint64_t hash = 0;
    MPI_Group everyone = world_group();

    for (int first = 0; first < size; first += RANKS_AT_ONCE) {
        int count = size - first < RANKS_AT_ONCE ? size - first : RANKS_AT_ONCE;
        for (int i = 0; i < count; i++)
            ranks[i] = first + i;
        library.Group_translate_ranks(group, count, ranks, everyone, world_ranks);
        for (int i = 0; i < count; i++) {
            hash = hash_add(hash, (uint32_t)world_ranks[i]);
            *has_strangers |= world_ranks[i] == MPI_UNDEFINED;
        }
    }
    library.Group_free(&everyone);
    library.Group_free(&group);
    return hash;
}

static struct identity inspect(MPI_Comm comm)
{
    struct identity identity = {0};
    int size = 0, is_inter = 0;
    MPI_Group group;

    library.Comm_rank(comm, &identity.own_rank);
    if (comm == library.world)
        return identity;
    library.Comm_size(comm, &size);
    library.Comm_group(comm, &group);
    identity.group = identity.remote_group = hash_members(group, size, &identity.has_strangers);
    library.Comm_test_inter(comm, &is_inter);
    if (is_inter) {
        library.Comm_remote_size(comm, &size);
        library.Comm_remote_group(comm, &group);
        identity.remote_group = hash_members(group, size, &identity.has_strangers);
    }
    return identity;
}

static struct identity remember(MPI_Comm comm, struct identity identity, bool is_new)
{
    world_lock(&is_locked);
    struct table_key kin = {hash_add(identity.group, identity.ordinal) | 1, identity.remote_group};
    uint64_t *count = is_new ? table_put(&ordinals, kin) : NULL;
    if (count)
        identity.ordinal = hash_add(identity.ordinal, ++*count);
    struct identity *kept = table_put(&identities, key_of((uintptr_t)comm));
    if (kept)
        *kept = identity;
    world_unlock(&is_locked);
    return identity;
}

static struct identity identity_of(MPI_Comm comm)
{
    world_lock(&is_locked);
    const struct identity *kept = table_find(&identities, key_of((uintptr_t)comm));
    struct identity identity = kept ? *kept : (struct identity){0};
    world_unlock(&is_locked);
    return kept ? identity : remember(comm, inspect(comm), false);
}

void arrows_comm_made(MPI_Comm made)
{
    if (is_wanted() && made != library.null_comm)
        remember(made, inspect(made), true);
}

/* The copy may not be ready for questions yet. */
void arrows_comm_copied(MPI_Comm comm, MPI_Comm made)
{
    if (is_wanted())
        remember(made, identity_of(comm), true);
}

struct posting arrows_post(MPI_Comm comm, bool is_receive)
{
    if (!is_wanted())
        return (struct posting){0};
    struct identity identity = identity_of(comm);
    if (identity.has_strangers)
        return (struct posting){0};
    uint64_t way = is_receive ? hash_add(identity.remote_group, identity.group)
                              : hash_add(identity.group, identity.remote_group);
    return (struct posting){hash_add(way, identity.ordinal) | 1, ++posted_count, identity.own_rank};
}

void arrows_repost(struct posting *posting)
{
    if (posting->communicator)
        posting->order = ++posted_count;
}

void arrows_match(MPI_Comm comm, MPI_Message message)
{
    if (!is_wanted() || message == library.no_message)
        return;
    struct posting posting = arrows_post(comm, true);
    world_lock(&is_locked);
    struct posting *kept = table_put(&matches, key_of((uintptr_t)message));
    if (kept)
        *kept = posting;
    world_unlock(&is_locked);
}

struct posting arrows_take_match(const MPI_Message *message)
{
    struct posting posting = {0};

    if (!is_wanted() || !message || !*message)
        return posting;
    world_lock(&is_locked);
    struct posting *kept = table_find(&matches, key_of((uintptr_t)*message));
    if (kept) {
        posting = *kept;
        table_remove(&matches, kept);
    }
    world_unlock(&is_locked);
    return posting;
}

static void write_end(struct posting posting, bool is_receive, int peer, int tag)
{
    if (posting.communicator && peer >= 0 && tag >= 0)
        trace_message(&(struct raw_message){.is_receive = is_receive,
                                            .posted = posting.order,
                                            .communicator = posting.communicator,
                                            .sender = is_receive ? peer : posting.own_rank,
                                            .receiver = is_receive ? posting.own_rank : peer,
                                            .tag = tag});
}

void arrows_sent(struct posting posting, int peer, int tag)
{
    write_end(posting, false, peer, tag);
}

void arrows_arrived(struct posting posting, int peer, int tag)
{
    write_end(posting, true, peer, tag);
}
