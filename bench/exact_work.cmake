target_link_libraries(exact_work PRIVATE sonde-exact m)
