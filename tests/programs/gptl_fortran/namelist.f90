! Reads the namelist file argv[1], then reports on three nested timers.
program namelist
  use gptl
  implicit none
  character(len=1000) :: path
  integer :: ret

  call get_command_argument(1, path)
  call gptlprocess_namelist(path, 9, ret)
  if (ret /= 0) call exit(3)
  ret = gptlinitialize()
  ret = gptlstart('level1')
  ret = gptlstart('level2')
  ret = gptlstart('level3')
  ret = gptlstop('level3')
  ret = gptlstop('level2')
  ret = gptlstop('level1')
  ret = gptlpr(0)
end program
