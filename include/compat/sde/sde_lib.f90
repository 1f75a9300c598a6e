! Software-defined events from Fortran. The procedures are in libsde. Trailing blanks of a name
! are dropped. A `place` is the c_loc of a type(c_ptr) that gets the new handle, or c_null_ptr.
module papi_sde_fortran_wrappers
  use, intrinsic :: iso_c_binding
  implicit none

  include '../papi/f90papi.h'
  integer(c_int), parameter :: PAPI_SDE_RO = 0, PAPI_SDE_RW = 1
  integer(c_int), parameter :: PAPI_SDE_DELTA = 0, PAPI_SDE_INSTANT = 16
  integer(c_int), parameter :: PAPI_SDE_long_long = 0, PAPI_SDE_int = 1
  integer(c_int), parameter :: PAPI_SDE_double = 2, PAPI_SDE_float = 3
  integer(c_int), parameter :: PAPI_SDE_SUM = 0, PAPI_SDE_MAX = 1, PAPI_SDE_MIN = 2

  ! What papi_sde_hook_list_events is given.
  type, bind(c) :: fptr_struct_t
    type(c_funptr) :: init, shutdown, register_counter
    type(c_funptr) :: register_counter_cb, unregister_counter, describe_counter
    type(c_funptr) :: add_counter_to_group, create_counter, inc_counter
    type(c_funptr) :: create_recorder, create_counting_set, counting_set_insert
    type(c_funptr) :: counting_set_remove, record, reset_recorder
    type(c_funptr) :: reset_counter, get_counter_handle
  end type

  ! The types of three of its fields, for c_f_procpointer.
  abstract interface
    type(c_ptr) function init_t(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function register_counter_t(library, name, mode, type, variable) bind(c)
      import
      type(c_ptr), value :: library, variable
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: mode, type
    end function

    integer(c_int) function create_counter_t(library, name, mode, place) bind(c)
      import
      type(c_ptr), value :: library, place
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: mode
    end function
  end interface

  interface
    ! The text with a NUL at its end, for those calls.
    function F_str_to_C(text) result(terminated)
      character(*), intent(in) :: text
      character(len_trim(text) + 1) :: terminated
    end function

    subroutine papif_sde_init(library, handle, error)
      import
      character(*), intent(in) :: library
      type(c_ptr), intent(out) :: handle
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_shutdown(library, error)
      import
      type(c_ptr), intent(in) :: library
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_register_counter(library, name, mode, type, variable, error)
      import
      type(c_ptr), intent(in) :: library, variable
      character(*), intent(in) :: name
      integer(c_int), intent(in) :: mode, type
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_register_counter_cb(library, name, mode, type, callback, argument, error)
      import
      type(c_ptr), intent(in) :: library, argument
      character(*), intent(in) :: name
      integer(c_int), intent(in) :: mode, type
      type(c_funptr), intent(in) :: callback
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_unregister_counter(library, name, error)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_describe_counter(library, name, text, error)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name, text
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_add_counter_to_group(library, name, group, operation, error)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name, group
      integer(c_int), intent(in) :: operation
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_get_counter_handle(library, name, handle, error)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name
      type(c_ptr), intent(out) :: handle
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_create_counter(library, name, mode, place, error)
      import
      type(c_ptr), intent(in) :: library, place
      character(*), intent(in) :: name
      integer(c_int), intent(in) :: mode
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_inc_counter(counter, amount, error)
      import
      type(c_ptr), intent(in) :: counter
      integer(c_long_long), intent(in) :: amount
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_reset_counter(counter, error)
      import
      type(c_ptr), intent(in) :: counter
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_create_recorder(library, name, size, compare, place, error)
      import
      type(c_ptr), intent(in) :: library, place
      character(*), intent(in) :: name
      integer(c_size_t), intent(in) :: size
      type(c_funptr), intent(in) :: compare
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_record(recorder, size, element, error)
      import
      type(c_ptr), intent(in) :: recorder, element
      integer(c_size_t), intent(in) :: size
      integer(c_int), intent(out) :: error
    end subroutine

    subroutine papif_sde_reset_recorder(recorder, error)
      import
      type(c_ptr), intent(in) :: recorder
      integer(c_int), intent(out) :: error
    end subroutine
  end interface
end module
