sonde_sources(unwinder runtime/unwind)
target_sources(unwind_walk PRIVATE ${unwinder})
