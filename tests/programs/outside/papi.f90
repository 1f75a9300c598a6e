program outside
  implicit none
  include 'f90papi.h'
  integer :: version = PAPI_VER_CURRENT

  call papif_library_init(version)
  if (version /= PAPI_VER_CURRENT) error stop
end program
