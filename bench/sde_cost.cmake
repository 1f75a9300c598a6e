target_link_libraries(sde_cost PRIVATE sonde-papi sonde-sde)
