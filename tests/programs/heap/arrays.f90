! Allocations with Fortran's allocate.
program arrays
  implicit none
  real(8), pointer :: lost(:)
  integer :: i

  do i = 1, 3
    call work(1000 * i)
  end do
  allocate(lost(50))
  lost = 1
  print *, sum(lost)
contains
  subroutine work(n)
    integer, intent(in) :: n
    real(8), allocatable :: field(:)
    allocate(field(n))
    call random_number(field)
    if (sum(field) < 0) print *, field
  end subroutine
end program
