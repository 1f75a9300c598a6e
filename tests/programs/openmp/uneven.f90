! Thread 1 holds a lock for 300 ms, while thread 0 waits at the end of the region on line 16.
program uneven
  use omp_lib
  use iso_c_binding
  implicit none
  interface
    subroutine usleep(microseconds) bind(c)
      import :: c_int
      integer(c_int), value :: microseconds
    end subroutine
  end interface
  integer(omp_lock_kind) :: lock

  call omp_init_lock(lock)

  !$omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) then
    call omp_set_lock(lock)
    call usleep(300000)
    call omp_unset_lock(lock)
  end if
  !$omp end parallel
end program
