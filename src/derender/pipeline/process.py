"""How a process that reads pictures is set up. This loads nothing, since it must come before the libraries."""

import ctypes
import gc
import sys

# Work is shared out by process, so the libraries get one thread each. They look at these once, when they load.
THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "RAYON_NUM_THREADS",
)
# Readings leave no cycles behind, and a collection among all that the imports made takes as long as a small picture.
ALLOCATIONS_PER_COLLECTION = 400_000
HEAP_ARRAY_BYTES = 32 << 20  # arrays up to this size come from the heap; glibc allows no more
SPARE_HEAP_BYTES = 128 << 20  # freed memory that is kept for the next picture
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def tune_memory() -> None:
    """Collect garbage seldom, and reuse freed arrays. This is for our own processes, and never for a caller's.

    Left alone, glibc gives each array of a picture's size back to the system, and faults in new pages for the next.
    """
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, HEAP_ARRAY_BYTES)
        mallopt(_M_TRIM_THRESHOLD, SPARE_HEAP_BYTES)
