subroutine fortran_work() bind(c)
  use papi_sde_fortran_wrappers
  implicit none
  integer(c_long_long), target, save :: steps = 0
  type(c_ptr), target :: library, counter
  integer :: error

  call papif_sde_init('F   ', library, error)
  call papif_sde_register_counter(library, 'steps', PAPI_SDE_DELTA, PAPI_SDE_long_long, &
                                  c_loc(steps), error)
  call papif_sde_create_counter(library, 'made', PAPI_SDE_DELTA, c_loc(counter), error)
  call papif_sde_inc_counter(counter, 9_c_long_long, error)
  if (error == PAPI_OK .and. F_str_to_C('ab ') == 'ab' // c_null_char) steps = 7
end subroutine
