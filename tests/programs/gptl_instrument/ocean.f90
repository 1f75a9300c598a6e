! A module procedure, and one contained in it.
module ocean
  implicit none
contains
  subroutine advect()
    call flux()
    call flux()
  contains
    subroutine flux()
    end subroutine
  end subroutine

  subroutine subject() bind(c)
    call advect()
  end subroutine
end module
