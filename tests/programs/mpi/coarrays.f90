! Two images. The second computes longer, so the first waits at the first `sync all`.
program images
  implicit none
  real(8) :: edge(100)[*]
  integer :: step

  edge = 0
  do step = 1, 10
    if (this_image() == 2) call compute(0.02)
    sync all ! the wait
    edge(:)[3 - this_image()] = step ! the put
    if (mod(step, 2) == 0) sync all ! the brief wait
  end do
contains
  subroutine compute(seconds)
    real, intent(in) :: seconds
    real :: start, now
    real(8), volatile :: total
    integer :: i

    call cpu_time(start)
    now = start
    do while (now < start + seconds)
      do i = 1, 100000
        total = sqrt(dble(i))
      end do
      call cpu_time(now)
    end do
  end subroutine
end program
