"""How kernels are compiled, and the one form in which samples reach them."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from stetho.arrays import Floats
from stetho.errors import InvalidValueError

# Kernels allocate nothing, so Numba's reference counting would only cost time. `contract` lets a
# multiply and an add fuse; the rest of fastmath would reorder sums and break the test for NaN.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "fastmath": {"contract"}}
FLOAT32 = np.dtype(np.float32)
LARGEST_SAMPLE = 1e10


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use and keep the result on disk.

    The cache notices changes to the kernel's own file only: after editing a helper in another
    file, run `make clean`.
    """
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(**_OPTIONS)(function)


def unchecked(compiled: Any, *arguments: str) -> Callable[[], Callable[..., Any]]:
    """Gives the kernel for these types alone, such as "f4[::1]". Not checking them saves an eighth of a live block."""
    return cache(partial(compiled.compile, f"({', '.join(arguments)},)"))


def helper(function: Callable[..., Any]) -> Any:
    """A piece of a kernel, compiled into its callers."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


@helper
def cleaned(sample: float) -> float:
    """Zero in place of NaN, infinity or an absurd value, any of which would poison a filter for good."""
    return sample if abs(sample) < LARGEST_SAMPLE else np.float32(0)  # type: ignore[return-value]


def as_samples(samples: ArrayLike) -> Floats:
    """One channel of contiguous float32. Integer PCM is scaled so that full scale is 1."""
    try:
        array = np.ascontiguousarray(samples)
    except ValueError:
        raise InvalidValueError(
            "samples must be one channel, of shape (n,), not lists of unlike lengths"
        ) from None
    if array.ndim != 1 or (array is not samples and not np.ndim(samples)):
        if array.ndim != 2 or array.shape[1] != 1:
            raise InvalidValueError(f"samples must be one channel, of shape (n,), not {np.shape(samples)}")
        array = array[:, 0]  # still contiguous
    if array.dtype is FLOAT32:
        return array
    if array.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return array.astype(np.float32)
    if array.dtype == np.uint8:
        return np.divide(array.astype(np.int16) - 128, 128, dtype=np.float32)
    if array.dtype.kind == "i" and array.itemsize <= 4:
        return array.astype(np.float32) / 2 ** (8 * array.itemsize - 1)
    raise InvalidValueError(f"samples must be floats, or 8, 16 or 32-bit PCM, not {array.dtype}")


def aligned_copy(values: NDArray[np.floating]) -> Floats:
    """Flat, and starting on a cache line, so that no vector load straddles two."""
    spare = np.empty(values.size + 16, np.float32)
    copy = spare[-spare.ctypes.data % 64 // 4 :][: values.size]
    copy[:] = values.ravel()
    return copy
