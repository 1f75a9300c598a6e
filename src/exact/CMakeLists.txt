# The counting translator: a plug-in, so that only programs that count need Zydis.

find_library(ZYDIS_LIBRARY Zydis REQUIRED)
sonde_sources(sources exact)
set(isa ${PROJECT_SOURCE_DIR}/src/common/isa)
add_library(sonde-exact SHARED ${sources} ${isa}/decode_x86_64.c ${isa}/weights_x86_64.c
  ${isa}/accesses_x86_64.c ${isa}/arithmetic_x86_64.c)
set_target_properties(sonde-exact PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..")
target_link_libraries(sonde-exact PRIVATE sonde sonde_inside sonde_strings ${ZYDIS_LIBRARY})
target_link_options(sonde-exact PRIVATE LINKER:--disable-new-dtags)
install(TARGETS sonde-exact LIBRARY DESTINATION lib/sonde)
