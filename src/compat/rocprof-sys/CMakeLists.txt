# ROCTx and rocprofiler-systems' user API over libsonde, and that tool's command names.

set(headers ${PROJECT_SOURCE_DIR}/include/compat/rocprof-sys)
set(folder lib/sonde/rocprof-sys)

# Builds libNAME and its pkg-config package. The exit of a thread that has used it will
# call it, so it is never unloaded.
function(rocprof_library name package source header)
  add_library(${package} SHARED ${source} pushes.c)
  set_target_properties(${package} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../..")
  target_include_directories(${package} PUBLIC ${headers})
  target_link_libraries(${package} PRIVATE sonde sonde_inside)
  target_link_options(${package} PRIVATE LINKER:--disable-new-dtags LINKER:-z,nodelete)
  install(TARGETS ${package} LIBRARY DESTINATION ${folder})

  get_filename_component(subfolder ${header} DIRECTORY)
  sonde_headers(include/sonde/rocprof-sys/${subfolder} ${headers}/${header})
  sonde_package(${package} DESCRIPTION "lib${name} over sonde's regions and trace"
    INCLUDE_DIR include/sonde/rocprof-sys)
endfunction()

rocprof_library(rocprofiler-sdk-roctx sonde-roctx roctx.c rocprofiler-sdk-roctx/roctx.h)
rocprof_library(rocprof-sys-user sonde-rocprof-sys-user user.c rocprofiler-systems/user.h)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/bin)
foreach(command rocprof-sys-run rocprof-sys-sample)
  file(CREATE_LINK ../../../../bin/sonde ${PROJECT_BINARY_DIR}/${folder}/bin/${command} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/bin/${command} DESTINATION ${folder}/bin)
endforeach()
