"""Seeded simulations, one to a core."""

import multiprocessing
import os
from collections.abc import Callable, Iterable
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_parallel(run: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read by each new process as it imports numpy
    with multiprocessing.get_context("spawn").Pool() as pool:
        return pool.map(run, jobs, chunksize=1)
