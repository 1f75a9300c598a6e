program outside
  use sonde
  implicit none
  type(sonde_region) :: step

  call sonde_begin('step')
  call sonde_end('step')
  call sonde_query('step', sonde_this_thread, step)
  if (step%calls /= 1) error stop
end program
