"""What the peers share: timing, and reading LALT with numpy."""

import json
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
HEADER_WORDS = 3


def report(work: Callable[[], Any], *, repeats: int = 5, scale: float = 1) -> None:
    """Print work's answer and its median time, after one run that warms up."""
    answer = work()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    print(json.dumps({"seconds": statistics.median(times) * scale, "answer": float(answer or 0)}))


def mapped(path: str, dtype: str, offset: int = 0) -> Array:
    """Map a file as a plain array, whose slices cost less than a memmap's."""
    return np.memmap(path, dtype=dtype, mode="r", offset=offset).view(np.ndarray)


def lalt_starts(words: Array) -> Array:
    """Return where each sample's ids start in a LALT file. Its length is the word before."""
    view = memoryview(words)
    starts, at = [], HEADER_WORDS
    for _ in range(view[1]):
        starts.append(at + 1)
        at += view[at] + 1
    return np.array(starts)
