target_compile_options(roof_rivals PRIVATE -O3 -march=native)
