! Uses each procedure of the module, and checks the figures itself.
program uses_module
  use sonde
  implicit none
  character(100) :: padded = 'inner step'
  type(sonde_region) :: region
  integer :: i, status

  call sonde_begin('outer')
  do i = 1, 3
    call sonde_begin(padded, status)
    if (status /= 0) error stop 1
    call sonde_end('inner step' // char(0))
  end do
  call sonde_query(padded, sonde_this_thread, region)
  if (region%calls /= 3 .or. region%min_s > region%mean_s) error stop 2
  if (abs(region%total_s - 3 * region%mean_s) > 1d-12 .or. region%total_s <= 0) error stop 3
  call sonde_query('outer', sonde_all_threads, region, status)
  if (status /= 0 .or. region%open_calls /= 1) error stop 4
  call sonde_end('outer  ')
  call sonde_end('outer', status)
  if (status /= -2) error stop 5
  call sonde_begin('   ', status)
  if (status /= -22) error stop 6
  call sonde_print('no/such/folder', status)
  if (status /= -2) error stop 7
  call sonde_print('regions.txt  ')
  call sonde_print()
end program
