"""Try a bundle in a child process, where a crash or a hang cannot take the appliance down."""

import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from edge.suggesting.model.bundle import BadBundle, Bundle
from edge.suggesting.model.inference import Model

TOLERANCE = 1e-3  # allows for another processor's rounding
TIMEOUT_S = 20


def verify(bundle: Bundle) -> None:
    command = [sys.executable, "-P", "-m", __spec__.name]
    try:
        child = subprocess.run(command, input=bundle.data, capture_output=True, timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        raise BadBundle(
            "slow_self_test", "its self-test did not finish in {n} s", n=TIMEOUT_S
        ) from None
    if child.returncode:
        output = child.stderr.decode(errors="replace").strip().splitlines()
        cause = output[-1][:300] if output else f"exit status {child.returncode}"
        if -child.returncode in set(signal.Signals):
            cause = f"it was killed by {signal.Signals(-child.returncode).name}"
        raise BadBundle("self_test_failed", "its self-test failed ({cause})", cause=cause)


def first_to_pass(
    paths: Iterable[Path], repair: Callable[[Path], object] = lambda _: None
) -> tuple[Bundle | None, dict[Path, BadBundle | OSError]]:
    """The first bundle that can serve, and why each one before it cannot."""
    failures: dict[Path, BadBundle | OSError] = {}
    for path in paths:
        try:
            repair(path)
            verify(bundle := Bundle.read(path))
            return bundle, failures
        except (BadBundle, OSError) as error:
            failures[path] = error
    return None, failures


def _check(bundle: Bundle) -> None:
    model, cases = Model(bundle), bundle.manifest.self_tests
    if not cases or not all(case.scores for case in cases):
        sys.exit("it has no cases")
    for number, case in enumerate(cases, 1):
        scores = model.scores(case.basket, case.context)
        if scores.shape != (len(model.encoder.items),) or not np.isfinite(scores).all():
            sys.exit(f"case {number} did not give a finite score for each item")
        found = scores[[model.encoder.item_numbers[item] for item in case.scores]]
        if not np.allclose(found, list(case.scores.values()), rtol=0, atol=TOLERANCE):
            sys.exit(f"case {number} gave other scores than in training")


if __name__ == "__main__":
    _check(Bundle.unpack(sys.stdin.buffer.read()))
