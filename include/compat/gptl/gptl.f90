! GPTL's Fortran module. It holds no code, so a compiler that cannot read the gptl.mod beside it
! needs only to compile this file once. The procedures are in libgptl.
module gptl
  implicit none
  include 'gptl.inc'
  include 'gptlmpi.inc'
end module gptl
