# The program through which the sonde command asks the runtime about events.

add_executable(sonde-lister main.c)
set_target_properties(sonde-lister PROPERTIES
  OUTPUT_NAME list-events RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..:$ORIGIN/sde")
target_link_libraries(sonde-lister PRIVATE sonde sonde_settings)
target_link_options(sonde-lister PRIVATE LINKER:--disable-new-dtags)
install(TARGETS sonde-lister RUNTIME DESTINATION lib/sonde)
