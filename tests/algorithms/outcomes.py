"""What the tests of all the iterative methods share."""

import numpy as np
from libhoist import HoistError, Status


def epsilon(real):
    return float(np.finfo(real).eps)


def by_precision(real, single, double):
    return single if real == np.float32 else double


def outcome(method, *arguments, **options):
    """The status and the result, whether or not the method fails."""
    try:
        return Status.OK, method(*arguments, **options)
    except HoistError as error:
        assert error.message.startswith("hoist_")
        return error.status, error.result


def padded(array):
    """The array at (1, 1) in a frame of NaN, so that it is misaligned and a stray read shows."""
    return np.pad(array, ((1, 2), (1, 2)), constant_values=np.nan)


def is_frame_intact(framed):
    return np.array_equal(padded(framed[1:-2, 1:-2]), framed, equal_nan=True)
