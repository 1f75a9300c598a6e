# The PMPI wrappers, once for each MPI. They do not link it, since it may be loaded later.

sonde_sources(sources mpi/wrappers)
foreach(mpi IN LISTS SONDE_MPIS)
  set(target sonde-mpi-${mpi})
  add_library(${target} SHARED ${sources})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..")
  target_compile_definitions(${target} PRIVATE SONDE_MPI_SONAME="${SONDE_MPI_${mpi}_SONAME}")
  target_link_libraries(${target} PRIVATE sonde sonde_inside sonde_strings sonde_mpi_${mpi}_headers)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  add_dependencies(sonde-preload ${target})
  install(TARGETS ${target} LIBRARY DESTINATION lib/sonde)
endforeach()
