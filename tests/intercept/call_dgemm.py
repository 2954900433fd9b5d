"""Multiplies two numbers with each LIBRARY:SYMBOL:BITS, and prints the product and the toy's count.

With a BITS of 32 the upper half of each integer is rubbish, as it may be in a real call. With 64,
lda needs the upper half.
"""

import _ctypes
import ctypes
import sys

for target in sys.argv[1:]:
    path, symbol, bits, *close = target.split(":")
    library = ctypes.CDLL(path)
    one = ctypes.c_int64(1 if bits == "64" else -(2**40) + 1)
    lda = ctypes.c_int64(2**32) if bits == "64" else one
    alpha, a, b, beta, c = map(ctypes.c_double, (1, 6, 7, 0, -1))
    at = ctypes.byref
    if "cblas" in symbol:
        library[symbol](
            102, 111, 113, one, one, one, alpha, at(a), lda, at(b), one, beta, at(c), one
        )
    else:
        numbers = (one, one, one, alpha, a, lda, b, one, beta, c, one)
        library[symbol](b"n", b"c", *map(at, numbers), ctypes.c_size_t(1), ctypes.c_size_t(1))
    print(c.value, ctypes.c_int.in_dll(library, "toy_calls").value)
    if close:
        _ctypes.dlclose(library._handle)
