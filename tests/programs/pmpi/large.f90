! A count of MPI_COUNT_KIND chooses the large-count form of a call.
program large
  use mpi_f08
  implicit none
  integer :: data(7) = 0

  call MPI_Init()
  call MPI_Bcast(data, 7_MPI_COUNT_KIND, MPI_INTEGER, 0, MPI_COMM_WORLD)
  call MPI_Finalize()
  if (data(1) /= 0) error stop 1
end program
