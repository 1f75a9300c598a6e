! Two ranks make the same calls through mpif.h, `use mpi` (-DMODULE) or mpi_f08 (-DF08).
program bindings
#if defined(F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  type(MPI_File) :: file
#else
#if defined(MODULE)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: requests(2), file
#endif
  integer :: rank, error, i, outgoing(10), incoming(50)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  outgoing = rank + 1
  do i = 1, 3
    call MPI_Irecv(incoming, 50, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(outgoing, 10, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end do
  call MPI_Waitall(0, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Sendrecv(outgoing, 2, MPI_INTEGER, 1 - rank, 0, incoming, 50, MPI_INTEGER, 1 - rank, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  if (incoming(1) /= 2 - rank) error stop 1
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, outgoing, 5, MPI_INTEGER, MPI_COMM_WORLD, &
                     error)
  if (outgoing(1) /= 1 .or. outgoing(10) /= 2) error stop 2
  call MPI_File_open(MPI_COMM_WORLD, 'named', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                     file, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
