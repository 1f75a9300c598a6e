sonde_sources(unwinder runtime/unwind)
target_sources(make_stream PRIVATE ${unwinder})
