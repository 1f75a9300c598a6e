! sonde: time named regions of a program. Build with `pkg-config --cflags --libs sonde`.
! This module has no code of its own, so any compiler can make its sonde.mod from this file.
! Trailing blanks are no part of a name. `status` gets 0 or a negative errno, as in sonde.h.
module sonde
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t, c_ptr
  implicit none
  private :: c_double, c_int, c_int64_t, c_ptr

  integer(c_int), parameter :: sonde_this_thread = 0, sonde_all_threads = 1

  type, bind(c) :: sonde_region
    type(c_ptr) :: name
    integer(c_int) :: thread, depth
    integer(c_int64_t) :: calls, open_calls, unended_calls
    real(c_double) :: total_s, self_s, mean_s, min_s, max_s, stddev_s
  end type

  interface sonde_begin
    subroutine sonde_fortran_begin(name, status)
      import :: c_int
      character(*), intent(in) :: name
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  interface sonde_end
    subroutine sonde_fortran_end(name, status)
      import :: c_int
      character(*), intent(in) :: name
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  interface sonde_query
    subroutine sonde_fortran_query(name, threads, region, status)
      import :: c_int, sonde_region
      character(*), intent(in) :: name
      integer(c_int), intent(in) :: threads
      type(sonde_region), intent(out) :: region
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  ! Writes the file, or else standard output.
  interface sonde_print
    subroutine sonde_fortran_print(file, status)
      import :: c_int
      character(*), intent(in), optional :: file
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  private :: sonde_fortran_begin, sonde_fortran_end, sonde_fortran_query, sonde_fortran_print
end module
