# The programs through which the sonde command asks the runtime about events.

function(sonde_helper target name source)
  add_executable(${target} ${source})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..:$ORIGIN/sde")
  target_link_libraries(${target} PRIVATE sonde sonde_settings)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS ${target} RUNTIME DESTINATION lib/sonde)
endfunction()

sonde_helper(sonde-lister list-events main.c)
sonde_helper(sonde-check-counts check-counts calibrate.c)
