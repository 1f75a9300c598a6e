program outside
  use papi_sde_fortran_wrappers
  implicit none
  type(c_ptr) :: library
  integer(c_int) :: error

  call papif_sde_init('outside', library, error)
  if (error /= PAPI_OK) error stop
end program
