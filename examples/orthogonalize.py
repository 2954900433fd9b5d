"""An ordinary NumPy program: orthogonalize.py SIZE OUTPUT.npy

It finds the orthogonal matrix nearest to a given one by Newton-Schulz iteration.
"""

import sys

import numpy as np

size = int(sys.argv[1])
x = np.eye(size) + np.random.default_rng(1).uniform(-0.4, 0.4, (size, size)) / np.sqrt(size)
for _ in range(7):
    step = x.T @ x
    step *= -0.5
    step[np.diag_indices(size)] += 1.5
    x = x @ step
np.save(sys.argv[2], x[:: size // 100])
