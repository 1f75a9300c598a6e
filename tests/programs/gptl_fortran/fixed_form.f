      program legacy
      implicit none
      include 'gptl.inc'
      integer ret, count, on
      integer*8 counters(2)
      real*8 wall, usr, sys
      ret = gptlsetoption (gptlabort_on_error, 1)
      ret = gptlinitialize ()
      ret = gptlstart ('old')
      ret = gptlstop ('old')
      ret = gptlquery ('old', 0, count, on, wall, usr, sys, counters, 2)
      print *, count
      end
