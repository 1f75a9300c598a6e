target_link_libraries(papi_hl_cost PRIVATE sonde-papi sonde-sde)
