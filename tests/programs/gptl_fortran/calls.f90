! Every call, with known answers. The code of a failed check is the exit status.
program calls
  use gptl
  implicit none
  character(len=12) :: name
  character(len=3) :: short
  integer :: handle, count, on
  integer(8) :: counter
  real(8) :: wall, usr, sys, most, excess
  real(4) :: size, rss

  if (gptlstart('early') /= -1) stop 1
  if (gptlsetoption(gptlcpu, 1) + gptlsetutr(gptlnanotime) + gptlinitialize() /= 0) stop 2

  name = 'outermost'
  if (gptlstart(name(1:5)) + gptlstop('outer' // char(0)) /= 0) stop 3
  if (gptlinit_handle('outer', handle) /= 0) stop 4
  if (gptlstart_handle(name(1:5), handle) + gptlstop_handle('outer', handle) /= 0) stop 5
  if (gptlget_count('outer', 0, count) /= 0 .or. count /= 2) stop 6
  if (gptlstart('outer ') + gptlget_nregions(0, count) /= 0 .or. count /= 2) stop 7
  if (gptlstop('outer ') /= 0) stop 8

  if (gptlstartstop_val('given', 2d0) + gptlstartstop_val('given', 0.5d0) /= 0) stop 9
  if (gptlget_wallclock('given', 0, wall) /= 0 .or. abs(wall - 2.5) > 1e-2) stop 10
  if (gptlget_wallclock_latest('given', -1, wall) /= 0 .or. abs(wall - 0.5) > 1e-2) stop 11
  if (gptlget_threadwork('given', most, excess) /= 0 .or. abs(most - 2.5) > 1e-2) stop 12
  if (gptlquery('given', 0, count, on, wall, usr, sys, counter, 0) /= 0) stop 13
  if (count /= 2 .or. on /= 0 .or. abs(wall - 2.5) > 1e-2) stop 14
  if (gptlget_regionname(0, 2, name) /= 0 .or. name /= 'given') stop 15
  if (gptlget_regionname(0, 2, short) /= 0 .or. short /= 'giv') stop 16
  if (gptlreset_timer('given') + gptlget_count('given', 0, count) /= 0 .or. count /= 0) stop 17

  if (gptlstart(repeat('n', 63)) + gptlstop(repeat('n', 63) // char(0)) /= 0) stop 18
  if (gptlstart(repeat('n', 64)) /= -1) stop 19
  if (gptlget_count(repeat('n', 5000), 0, count) /= -1) stop 20
  if (gptlstart('') /= -1) stop 21
  if (gptlnum_errors() < 3 .or. gptlnum_warn() /= 0) stop 22
  if (gptldisable() + gptlstop('unknown') + gptlenable() /= 0) stop 23

  if (gptlstamp(wall, usr, sys) /= 0 .or. wall <= 0) stop 24
  if (gptlget_memusage(rss) /= 0 .or. rss <= 0) stop 25
  if (gptlget_procsiz(size, rss) /= 0 .or. size < rss) stop 26
  if (gptlprint_memusage('a tag') /= 0) stop 27
  name = 'report.txt'
  if (gptlpr(7) + gptlpr_file(name) /= 0) stop 28
  if (gptlreset() + gptlget_count('outer', 0, count) /= 0 .or. count /= 0) stop 29
  if (gptlfinalize() /= 0) stop 30
end program
