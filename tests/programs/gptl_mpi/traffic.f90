! The same calls as traffic.c.
program traffic
  use mpi
  use gptl
  implicit none
  integer :: ints(300) = 0, own(7) = 0, rank, request, i, error, ret
  double precision :: doubles(10) = 0
  character(len=20) :: path = 'summary'
  interface
    subroutine usleep(microseconds) bind(c)
      use iso_c_binding
      integer(c_int), value :: microseconds
    end subroutine
  end interface

  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_barrier(mpi_comm_world, error)
  ret = gptlsetoption(gptlabort_on_error, 1)
  ret = gptlsetoption(gptlsync_mpi, 1)
  ret = gptlinitialize()
  ret = gptlstart('total')
  do i = 100, 300, 200
    if (rank == 0) then
      call mpi_send(ints, i, mpi_integer, 1, 0, mpi_comm_world, error)
    else
      call mpi_recv(ints, i, mpi_integer, 0, 0, mpi_comm_world, mpi_status_ignore, error)
    end if
  end do
  call mpi_irecv(ints, 300, mpi_integer, rank, 0, mpi_comm_world, request, error)
  call mpi_ssend(own, 7, mpi_integer, rank, 0, mpi_comm_world, error)
  call mpi_wait(request, mpi_status_ignore, error)
  if (rank == 0) call usleep(300000)
  do i = 1, 3
    call mpi_bcast(doubles, 10, mpi_double_precision, 0, mpi_comm_world, error)
  end do
  do i = 1, 2
    call mpi_allreduce(mpi_in_place, doubles, 5, mpi_double_precision, mpi_sum, &
                       mpi_comm_world, error)
  end do
  if (rank == 1) ret = gptldisable()
  call mpi_bcast(doubles, 10, mpi_double_precision, 0, mpi_comm_world, error)
  ret = gptlenable()
  ret = gptlbarrier(mpi_comm_world, 'meet')
  ret = gptlstop('total')
  ret = gptlpr_summary_file(mpi_comm_world, path)
  ret = gptlpr(rank)
  ret = gptlfinalize()
  call mpi_barrier(mpi_comm_world, error)
  call mpi_finalize(error)
end program
