! Writes the file "records", and sleeps.
program records
    implicit none

    call write_records()
    call rest()
end program

subroutine write_records()
    implicit none
    integer :: unit, i

    open (newunit=unit, file="records")
    do i = 1, 20000
        write (unit, *) i
    end do
    close (unit)
end subroutine

subroutine rest()
    implicit none

    call execute_command_line("sleep 0.1")
end subroutine
