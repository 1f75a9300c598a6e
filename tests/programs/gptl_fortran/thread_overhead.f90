! Two threads work for 10 and 50 ms in each of three loops. A fourth loop is empty.
program thread_overhead
  use gptl
  use omp_lib
  implicit none
  character(len=7), parameter :: endings(4) = ['_OUT   ', '_FNL   ', '_imbal ', '_thdovr']
  integer :: ret, loop, i, count
  real(8) :: wall, start

  ret = gptlsetoption(gptlabort_on_error, 1) + gptlinitialize()
  do loop = 1, 4
    ret = gptlstart_threadohd_outer('loop')
    !$omp parallel do num_threads(2) schedule(static, 1) private(ret, start)
    do i = 1, merge(2, 0, loop < 4)
      ret = gptlstart_threadohd_inner('loop')
      start = omp_get_wtime()
      do while (omp_get_wtime() < start + merge(0.01, 0.05, i == 1))
      end do
      ret = gptlstop_threadohd_inner('loop')
    end do
    ret = gptlstop_threadohd_outer('loop')
  end do
  do i = 1, 4
    ret = gptlget_wallclock('loop' // trim(endings(i)), 0, wall)
    ret = gptlget_count('loop' // trim(endings(i)), 0, count)
    print *, count, wall
  end do
  ret = gptlget_wallclock('loop_FNL', 1, wall) + gptlget_count('loop_FNL', 1, count)
  print *, count, wall
end program
