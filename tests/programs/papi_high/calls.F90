! PAPI's and GPTL's counter calls from Fortran. Stops with the number of the check that fails.
program calls
  use gptl
  implicit none
#if FORM == 77
  include 'f77papi.h'
#elif FORM == 90
  include 'f90papi.h'
#else
#include "fpapi.h"
#endif
  integer :: check, set, code, i
  integer(8) :: values(1)
  real(8) :: cycles
  real(8), volatile :: total = 0
  character(len=PAPI_MAX_STR_LEN) :: name

  check = PAPI_VER_CURRENT
  call PAPIF_library_init(check)
  if (check /= PAPI_VER_CURRENT) stop 1
  call PAPIF_event_code_to_name(PAPI_L1_DCM, name, check)
  if (check /= PAPI_OK .or. name /= 'PAPI_L1_DCM') stop 2
  name = 'PAPI_TOT_CYC'
  set = PAPI_NULL
  call PAPIF_create_eventset(set, check)
  call PAPIF_add_named_event(set, name, check)
  call PAPIF_add_event(set, PAPI_TOT_CYC, check)
  if (check /= PAPI_ECNFLCT) stop 3
  if (gptlevent_name_to_code(name, code) /= 0 .or. code /= PAPI_TOT_CYC) stop 4
  call gptlprocess_namelist('gptlnl', 1, check)
  if (gptlinitialize() /= 0) stop 5

  call PAPIF_hl_region_begin('sum   ', check)
  call PAPIF_start(set, check)
  check = gptlstart('sum')
  do i = 1, 10000000
    total = total + i
  end do
  check = gptlstop('sum')
  call PAPIF_stop(set, values, check)
  if (check /= PAPI_OK .or. values(1) < 1000000) stop 6
  call PAPIF_hl_region_end('sum', check)
  if (check /= PAPI_OK) stop 7
  if (gptlget_eventvalue('sum', name, 0, cycles) /= 0) stop 8
  if (gptlquerycounters('sum', 0, values) /= 0) stop 9
  if (cycles < 1000000 .or. values(1) /= int(cycles, 8)) stop 10
end program
