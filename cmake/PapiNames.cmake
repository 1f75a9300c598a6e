# sonde_papi_names(FILE HEADER...) writes a line NAME(PAPI_X) to FILE for each constant that the
# headers in include/compat/papi define, so that they stay the only list of them.
function(sonde_papi_names file)
  set(lines "")
  foreach(header IN LISTS ARGN)
    set(path ${PROJECT_SOURCE_DIR}/include/compat/papi/${header})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    # Macros without arguments, and enumerators.
    string(REGEX MATCHALL "#define PAPIF?_[A-Z0-9_]+ |[{,][ \n]+PAPI_[A-Z0-9_]+" found "${text}")
    foreach(definition IN LISTS found)
      string(REGEX MATCH "PAPI[A-Z0-9_]+" name "${definition}")
      string(APPEND lines "NAME(${name})\n")
    endforeach()
  endforeach()
  file(GENERATE OUTPUT ${file} CONTENT "${lines}")
endfunction()
