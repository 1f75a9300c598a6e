! GPTL's constants and procedures, for fixed and free source form.
! Each function returns 0, or -1 after an error, unless it counts.

! Options
      integer, parameter :: GPTLsync_mpi = 0
      integer, parameter :: GPTLwall = 1
      integer, parameter :: GPTLcpu = 2
      integer, parameter :: GPTLabort_on_error = 3
      integer, parameter :: GPTLoverhead = 4
      integer, parameter :: GPTLdepthlimit = 5
      integer, parameter :: GPTLverbose = 6
      integer, parameter :: GPTLnarrowprint = 7
      integer, parameter :: GPTLpercent = 9
      integer, parameter :: GPTLpersec = 10
      integer, parameter :: GPTLmultiplex = 11
      integer, parameter :: GPTLdopr_preamble = 12
      integer, parameter :: GPTLdopr_threadsort = 13
      integer, parameter :: GPTLdopr_multparent = 14
      integer, parameter :: GPTLdopr_collision = 15
      integer, parameter :: GPTLprint_method = 16
      integer, parameter :: GPTLdopr_memusage = 27
      integer, parameter :: GPTLtablesize = 50
      integer, parameter :: GPTLmaxthreads = 51
      integer, parameter :: GPTLonlyprint_rank0 = 52
      integer, parameter :: GPTLmem_growth = 53

! Derived events
      integer, parameter :: GPTL_IPC = 17
      integer, parameter :: GPTL_CI = 18
      integer, parameter :: GPTL_FPC = 19
      integer, parameter :: GPTL_FPI = 20
      integer, parameter :: GPTL_LSTPI = 21
      integer, parameter :: GPTL_DCMRT = 22
      integer, parameter :: GPTL_LSTPDCM = 23
      integer, parameter :: GPTL_L2MRT = 24
      integer, parameter :: GPTL_LSTPL2M = 25
      integer, parameter :: GPTL_L3MRT = 26

! Clocks, for gptlsetutr
      integer, parameter :: GPTLgettimeofday = 1
      integer, parameter :: GPTLnanotime = 2
      integer, parameter :: GPTLread_real_time = 3
      integer, parameter :: GPTLmpiwtime = 4
      integer, parameter :: GPTLclockgettime = 5
      integer, parameter :: GPTLpapitime = 6
      integer, parameter :: GPTLplacebo = 7

! Values of GPTLprint_method
      integer, parameter :: GPTLfirst_parent = 1
      integer, parameter :: GPTLlast_parent = 2
      integer, parameter :: GPTLmost_frequent = 3
      integer, parameter :: GPTLfull_tree = 4

! (name, t, count, on, wall, usr, sys, counters, max_counters)
! It has no interface, so that counters may be a scalar or an array.
      integer, external :: gptlquery
! (name, t, counters), likewise
      integer, external :: gptlquerycounters

      interface
        integer function gptlsetoption(option, val)
          integer, intent(in) :: option, val
        end function
        integer function gptlsetutr(option)
          integer, intent(in) :: option
        end function
        integer function gptlinitialize()
        end function
        integer function gptlfinalize()
        end function
        integer function gptlstart(name)
          character(len=*), intent(in) :: name
        end function
        integer function gptlstop(name)
          character(len=*), intent(in) :: name
        end function
        integer function gptlinit_handle(name, handle)
          character(len=*), intent(in) :: name
          integer :: handle
        end function
        integer function gptlstart_handle(name, handle)
          character(len=*), intent(in) :: name
          integer :: handle
        end function
        integer function gptlstop_handle(name, handle)
          character(len=*), intent(in) :: name
          integer :: handle
        end function
        integer function gptlstartstop_val(name, value)
          character(len=*), intent(in) :: name
          real(8), intent(in) :: value
        end function
        integer function gptlenable()
        end function
        integer function gptldisable()
        end function
        integer function gptlreset()
        end function
        integer function gptlreset_timer(name)
          character(len=*), intent(in) :: name
        end function
        integer function gptlstamp(wall, usr, sys)
          real(8), intent(out) :: wall, usr, sys
        end function
        integer function gptlpr(procid)
          integer, intent(in) :: procid
        end function
        integer function gptlpr_file(file)
          character(len=*), intent(in) :: file
        end function
        integer function gptlget_wallclock(name, t, value)
          character(len=*), intent(in) :: name
          integer, intent(in) :: t
          real(8), intent(out) :: value
        end function
        integer function gptlget_wallclock_latest(name, t, value)
          character(len=*), intent(in) :: name
          integer, intent(in) :: t
          real(8), intent(out) :: value
        end function
        integer function gptlget_count(name, t, count)
          character(len=*), intent(in) :: name
          integer, intent(in) :: t
          integer, intent(out) :: count
        end function
        integer function gptlget_threadwork(name, maxwork, imbal)
          character(len=*), intent(in) :: name
          real(8), intent(out) :: maxwork, imbal
        end function
        integer function gptlget_nregions(t, nregions)
          integer, intent(in) :: t
          integer, intent(out) :: nregions
        end function
        integer function gptlget_regionname(t, region, name)
          integer, intent(in) :: t, region
          character(len=*), intent(out) :: name
        end function
        integer function gptl_papilibraryinit()
        end function
        integer function gptlevent_name_to_code(str, code)
          character(len=*), intent(in) :: str
          integer, intent(out) :: code
        end function
        integer function gptlevent_code_to_name(code, str)
          integer, intent(in) :: code
          character(len=*), intent(out) :: str
        end function
        integer function gptlget_eventvalue(name, event, t, value)
          character(len=*), intent(in) :: name, event
          integer, intent(in) :: t
          real(8), intent(out) :: value
        end function
        integer function gptlget_memusage(rss)
          real(4), intent(out) :: rss
        end function
        integer function gptlprint_memusage(str)
          character(len=*), intent(in) :: str
        end function
        integer function gptlget_procsiz(procsiz, rss)
          real(4), intent(out) :: procsiz, rss
        end function
        integer function gptlprint_rusage(str)
          character(len=*), intent(in) :: str
        end function
        integer function gptlnum_errors()
        end function
        integer function gptlnum_warn()
        end function
        integer function gptlstart_threadohd_outer(name)
          character(len=*), intent(in) :: name
        end function
        integer function gptlstart_threadohd_inner(name)
          character(len=*), intent(in) :: name
        end function
        integer function gptlstop_threadohd_inner(name)
          character(len=*), intent(in) :: name
        end function
        integer function gptlstop_threadohd_outer(name)
          character(len=*), intent(in) :: name
        end function
        subroutine gptlprocess_namelist(filename, unitno, ret)
          character(len=*), intent(in) :: filename
          integer, intent(in) :: unitno
          integer, intent(out) :: ret
        end subroutine
      end interface
