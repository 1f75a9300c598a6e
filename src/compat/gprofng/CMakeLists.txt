# The command name gprofng, which `sonde env` puts on the path.

set(folder lib/sonde/gprofng/bin)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
file(CREATE_LINK ../../../../bin/sonde ${PROJECT_BINARY_DIR}/${folder}/gprofng SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/${folder}/gprofng DESTINATION ${folder})
