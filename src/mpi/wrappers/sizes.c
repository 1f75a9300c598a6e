#include "mpi/wrappers/sizes.h"

#include "mpi/wrappers/library.h"

uint64_t size_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;

    if (count > 0)
        library.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)size * (uint64_t)count : 0;
}

uint64_t arrived_bytes(const MPI_Status *status)
{
    MPI_Count bytes = 0;

    library.Get_elements_x(status, library.byte, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

static bool is_inter(MPI_Comm comm)
{
    int flag = 0;

    library.Comm_test_inter(comm, &flag);
    return flag;
}

static int own_rank(MPI_Comm comm)
{
    int rank = 0;

    library.Comm_rank(comm, &rank);
    return rank;
}

int own_size(MPI_Comm comm)
{
    int size = 0;

    library.Comm_size(comm, &size);
    return size;
}

static int partners(MPI_Comm comm)
{
    int size = 0;

    (is_inter(comm) ? library.Comm_remote_size : library.Comm_size)(comm, &size);
    return size;
}

static MPI_Count block_count(struct blocks blocks, int index)
{
    if (!blocks.counts)
        return blocks.count;
    return blocks.is_large ? ((const MPI_Count *)blocks.counts)[index]
                           : ((const int *)blocks.counts)[index];
}

static uint64_t block_bytes(struct blocks blocks, int index)
{
    return size_of(block_count(blocks, index), blocks.types ? blocks.types[index] : blocks.type);
}

uint64_t all_bytes(int count, struct blocks blocks)
{
    uint64_t sum = 0;

    if (!blocks.counts)
        return (uint64_t)count * block_bytes(blocks, 0);
    for (int i = 0; i < count; i++)
        sum += blocks.types ? block_bytes(blocks, i) : (uint64_t)block_count(blocks, i);
    return blocks.types || !sum ? sum : sum * size_of(1, blocks.type);
}

/* Beyond a grid's edge lies MPI_PROC_NULL, which has a block but gets nothing. */
static uint64_t grid_bytes(MPI_Comm comm, struct blocks out)
{
    int dimensions = 0;
    uint64_t sum = 0;

    library.Cartdim_get(comm, &dimensions);
    for (int dimension = 0; dimension < dimensions; dimension++) {
        int sides[2] = {MPI_PROC_NULL, MPI_PROC_NULL};

        library.Cart_shift(comm, dimension, 1, &sides[0], &sides[1]);
        for (int i = 0; i < 2; i++)
            sum += sides[i] == MPI_PROC_NULL ? 0 : block_bytes(out, 2 * dimension + i);
    }
    return sum;
}

uint64_t neighbor_bytes(MPI_Comm comm, struct blocks out)
{
    int topology = MPI_UNDEFINED, count = 0, sources, is_weighted;

    library.Topo_test(comm, &topology);
    if (topology == MPI_CART)
        return grid_bytes(comm, out);
    if (topology == MPI_GRAPH)
        library.Graph_neighbors_count(comm, own_rank(comm), &count);
    else if (topology == MPI_DIST_GRAPH)
        library.Dist_graph_neighbors_count(comm, &sources, &count, &is_weighted);
    return all_bytes(count, out);
}

uint64_t rooted_bytes(int root, MPI_Count count, MPI_Datatype type)
{
    return root == MPI_PROC_NULL ? 0 : size_of(count, type);
}

uint64_t own_bytes(MPI_Comm comm, const void *data, struct blocks out, struct blocks into)
{
    return data == MPI_IN_PLACE ? block_bytes(into, own_rank(comm)) : block_bytes(out, 0);
}

uint64_t gather_bytes(MPI_Comm comm, int root, const void *data, struct blocks out,
                      struct blocks into)
{
    if (root == MPI_PROC_NULL)
        return 0;
    return root == MPI_ROOT ? all_bytes(partners(comm), into) : own_bytes(comm, data, out, into);
}

uint64_t alltoall_bytes(MPI_Comm comm, const void *data, struct blocks out, struct blocks into)
{
    return all_bytes(partners(comm), data == MPI_IN_PLACE ? into : out);
}

uint64_t scatter_bytes(MPI_Comm comm, int root, struct blocks out, struct blocks into)
{
    if (root == MPI_PROC_NULL)
        return 0;
    bool is_root = root == MPI_ROOT || (root == own_rank(comm) && !is_inter(comm));
    return is_root ? all_bytes(partners(comm), out) : block_bytes(into, 0);
}
