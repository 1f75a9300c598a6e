"""One module an area. bench/run prints its docstring, then the figures that this yields:

    def measure(bench: Bench) -> Iterator[Figure]
"""
