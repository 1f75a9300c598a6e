#include "mpi/wrappers/peers.h"

#include "mpi/wrappers/job.h"
#include "mpi/wrappers/ledger.h"
#include "mpi/wrappers/library.h"

static _Atomic uint64_t generation = 1;

void peers_forget(void)
{
    generation++;
}

static const struct known_peer *recall(struct table_key key)
{
    const struct known_peer *peer = table_find(ledger_peers(), key);

    return peer && peer->generation == generation ? peer : NULL;
}

/* Frees `group`. */
static int learn(struct table_key key, MPI_Group group, int rank)
{
    struct known_peer *kept = table_put(ledger_peers(), key);
    struct known_peer peer = {generation, MPI_UNDEFINED};
    MPI_Group everyone = world_group();

    library.Group_translate_ranks(group, 1, &rank, everyone, &peer.world_rank);
    library.Group_free(&everyone);
    library.Group_free(&group);
    if (kept)
        *kept = peer;
    return peer.world_rank;
}

int peer_in_comm(MPI_Comm comm, int rank)
{
    if (comm == library.world)
        return rank;
    if (!world.exists)
        return MPI_UNDEFINED;
    struct table_key key = {(uintptr_t)comm, (uint64_t)rank};
    const struct known_peer *peer = recall(key);
    if (peer)
        return peer->world_rank;

    MPI_Group group;
    int is_inter = 0;
    library.Comm_test_inter(comm, &is_inter);
    (is_inter ? library.Comm_remote_group : library.Comm_group)(comm, &group);
    return learn(key, group, rank);
}

int peer_in_window(MPI_Win window, int rank)
{
    if (!world.exists)
        return MPI_UNDEFINED;
    struct table_key key = {(uintptr_t)window, (uint64_t)rank};
    const struct known_peer *peer = recall(key);
    if (peer)
        return peer->world_rank;

    MPI_Group group;
    library.Win_get_group(window, &group);
    return learn(key, group, rank);
}
