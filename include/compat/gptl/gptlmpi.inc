! GPTL's procedures for MPI programs, for fixed and free source form.
! A communicator is an integer; with mpi_f08, pass comm%mpi_val.

      interface
        integer function gptlpr_summary(fcomm)
          integer, intent(in) :: fcomm
        end function
        integer function gptlpr_summary_file(fcomm, name)
          integer, intent(in) :: fcomm
          character(len=*), intent(in) :: name
        end function
        integer function gptlbarrier(fcomm, name)
          integer, intent(in) :: fcomm
          character(len=*), intent(in) :: name
        end function
      end interface
