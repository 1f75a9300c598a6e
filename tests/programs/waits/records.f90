! Writes the file "records".
program records
    implicit none
    integer :: unit, i

    open (newunit=unit, file="records")
    do i = 1, 20000
        write (unit, *) i
    end do
    close (unit)
end program
