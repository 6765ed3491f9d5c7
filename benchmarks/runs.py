"""Seeded simulations, one to a core."""

import multiprocessing
import os
from collections.abc import Callable, Iterable
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_parallel(
    run: Callable[[Job], Result], jobs: Iterable[Job], processes: int | None = None
) -> list[Result]:
    # Read by each new process as it imports numpy or PyTorch.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        return pool.map(run, jobs, chunksize=1)
