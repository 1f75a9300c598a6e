program outside
  use gptl
  implicit none

  if (gptlinitialize() /= 0) error stop
  if (gptlstart('step') /= 0) error stop
  if (gptlstop('step') /= 0) error stop
end program
