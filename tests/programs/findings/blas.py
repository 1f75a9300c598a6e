"""Small matrix products between stretches of other work, in which OpenBLAS's workers spin."""

import numpy

matrix = numpy.ones((200, 200))
for _ in range(50):
    matrix @ matrix
    sum(range(1000000))
