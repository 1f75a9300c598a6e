! Nested GPTL timers in Fortran. Writes its report to timing.000000.
!
!   gfortran fortran-timers.f90 $(pkg-config --cflags --libs sonde-gptl)
program fortran_timers
  use gptl
  implicit none

  integer, parameter :: points = 100000, steps = 50
  real(8), allocatable :: heat(:)
  real(8) :: seconds
  integer :: step, calls

  call check(gptlinitialize())
  call check(gptlstart('total'))

  call check(gptlstart('setup'))
  allocate (heat(points), source=0d0)
  heat(points / 2) = 1
  call check(gptlstop('setup'))

  do step = 1, steps
    call check(gptlstart('step'))
    call diffuse()
    call check(gptlstop('step'))
  end do

  ! A name may have 63 characters. A longer one is refused, and the other timers go on.
  if (gptlstart(repeat('x', 64)) /= 0) print '(a)', 'a name of 64 characters was refused'

  call check(gptlstop('total'))
  call check(gptlget_count('diffuse', 0, calls))
  call check(gptlget_wallclock('diffuse', 0, seconds))
  print '(a, i0, a, f8.6, a, f8.6)', 'diffuse: ', calls, ' calls, ', seconds, ' s; heat ', sum(heat)
  call check(gptlpr(0))
  call check(gptlfinalize())

contains

  subroutine diffuse()
    ! Fortran passes a name's length with it, so part of a string serves as well as a whole one.
    character(len=*), parameter :: title = 'diffuse the heat'

    call check(gptlstart(title(1:7)))
    heat(2:points - 1) = (heat(:points - 2) + 2 * heat(2:points - 1) + heat(3:)) / 4
    call check(gptlstop(title(1:7)))
  end subroutine diffuse

  subroutine check(status)
    integer, intent(in) :: status

    if (status /= 0) error stop 'a GPTL call failed'
  end subroutine check

end program fortran_timers
