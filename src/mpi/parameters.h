/* The parameters of calls.def: their usual groups, and how a row's pairs become C. */
#ifndef SONDE_MPI_PARAMETERS_H
#define SONDE_MPI_PARAMETERS_H

/* clang-format off */
#define COMM (MPI_Comm, comm)
#define ENVELOPE (int, peer), (int, tag), COMM
#define FLAG (int *, flag)
#define GROUP (MPI_Group, group)
#define HANDLE (MPI_File, file)
#define HANDLER (MPI_Errhandler, handler)
#define INFO (MPI_Info, info)
#define MESSAGE (MPI_Message *, message)
#define OFFSET (MPI_Offset, offset)
#define OP (MPI_Op, op)
#define PARTS (int, parts), (MPI_Count, count), (MPI_Datatype, type)
#define REQUEST (MPI_Request *, request)
#define REQUESTS (int, count), (MPI_Request *, requests)
#define ROOT (int, root)
#define STATUS (MPI_Status *, status)
#define WINDOW (MPI_Win, window)

/* Only some MPIs declare this list const. */
#define PART_LIST (__typeof__(_Generic(&PMPI_Pready_list, \
    int (*)(int, int *, MPI_Request): (int *)0, default: (const int *)0)), parts)

/* calls.def defines COUNT and PLACE. */
#define TARGET (int, peer), (MPI_Aint, place), (COUNT, target_count), (MPI_Datatype, target_type)
#define IN (void *, data), (COUNT, count), (MPI_Datatype, type)
#define OUT (const void *, data), (COUNT, count), (MPI_Datatype, type)
#define OUT_V (const void *, data), (const COUNT *, counts), (const PLACE *, places), \
    (MPI_Datatype, type)
#define OUT_W(Place) (const void *, data), (const COUNT *, counts), (const Place *, places), \
    (const MPI_Datatype *, types)
#define INTO (void *, into), (COUNT, into_count), (MPI_Datatype, into_type)
#define INTO_V (void *, into), (const COUNT *, into_counts), (const PLACE *, into_places), \
    (MPI_Datatype, into_type)
#define INTO_W(Place) (void *, into), (const COUNT *, into_counts), (const Place *, into_places), \
    (const MPI_Datatype *, into_types)
#define REDUCTION (const void *, data), (void *, into), (COUNT, count), (MPI_Datatype, type), OP

#define PARAMETERS(...) EACH_PAIR(AS_PARAMETER, __VA_ARGS__)
#define ARGUMENTS(...) EACH_PAIR(AS_ARGUMENT, __VA_ARGS__)

#define AS_PARAMETER(type, name) type name
#define AS_ARGUMENT(type, name) name
#define EACH_PAIR(f, ...) \
    FOURTEENTH(__VA_ARGS__, EACH_13, EACH_12, EACH_11, EACH_10, EACH_9, EACH_8, EACH_7, EACH_6, \
               EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, )(f, __VA_ARGS__)
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define EACH_1(f, pair) f pair
#define EACH_2(f, pair, ...) f pair, EACH_1(f, __VA_ARGS__)
#define EACH_3(f, pair, ...) f pair, EACH_2(f, __VA_ARGS__)
#define EACH_4(f, pair, ...) f pair, EACH_3(f, __VA_ARGS__)
#define EACH_5(f, pair, ...) f pair, EACH_4(f, __VA_ARGS__)
#define EACH_6(f, pair, ...) f pair, EACH_5(f, __VA_ARGS__)
#define EACH_7(f, pair, ...) f pair, EACH_6(f, __VA_ARGS__)
#define EACH_8(f, pair, ...) f pair, EACH_7(f, __VA_ARGS__)
#define EACH_9(f, pair, ...) f pair, EACH_8(f, __VA_ARGS__)
#define EACH_10(f, pair, ...) f pair, EACH_9(f, __VA_ARGS__)
#define EACH_11(f, pair, ...) f pair, EACH_10(f, __VA_ARGS__)
#define EACH_12(f, pair, ...) f pair, EACH_11(f, __VA_ARGS__)
#define EACH_13(f, pair, ...) f pair, EACH_12(f, __VA_ARGS__)
/* clang-format on */

#endif
