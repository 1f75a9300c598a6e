! A module procedure, a contained one, an external one and a main program.
module solver
  implicit none
contains
  subroutine relax(values)
    real(8), intent(inout) :: values(:)
    integer :: i
    !$omp parallel do
    do i = 1, size(values)
      values(i) = sqrt(values(i) + i)
    end do
    call smooth()
  contains
    subroutine smooth()
      values = values / 2
    end subroutine
  end subroutine
end module

subroutine show(value)
  real(8), intent(in) :: value
  print *, value
end subroutine

program heat
  use solver
  implicit none
  real(8) :: values(100)
  call random_number(values)
  call relax(values)
  call show(sum(values))
end program
