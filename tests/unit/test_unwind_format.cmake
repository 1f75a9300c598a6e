include(unit/unwind/libraries.cmake)
