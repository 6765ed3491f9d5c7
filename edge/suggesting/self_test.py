"""Try a bundle in a child process, where a crash or a hang cannot take the appliance down."""

import signal
import subprocess
import sys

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
        raise BadBundle(f"its self-test did not finish in {TIMEOUT_S} s") from None
    if child.returncode:
        said = child.stderr.decode(errors="replace").strip().splitlines()
        cause = said[-1][:300] if said else f"exit status {child.returncode}"
        if -child.returncode in set(signal.Signals):
            cause = f"it was killed by {signal.Signals(-child.returncode).name}"
        raise BadBundle(f"its self-test failed ({cause})")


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
