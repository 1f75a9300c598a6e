! A loop with a known trip count and FLOPs. The argument is how often it is called.
subroutine axpy(n, a, x, y)
  implicit none
  integer :: n, i
  double precision :: a, x(n), y(n)
  do i = 1, n ! axpy starts
    y(i) = y(i) + a * x(i) ! axpy ends
  end do
end subroutine

program kernels
  implicit none
  external axpy
  integer, volatile :: length = 1024
  double precision, volatile :: a = 2.5d0
  double precision :: x(1024) = 0, y(1024) = 0
  character(16) :: text
  integer :: calls, k
  call get_command_argument(1, text)
  read (text, *) calls
  do k = 1, calls
    call axpy(length, a, x, y)
  end do
  if (y(1) > 1) print *, y(1)
end program
