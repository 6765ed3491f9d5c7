"""The serving process leaves out the large libraries that a plain service does not need."""

import subprocess
import sys

import pytest

from tests.support import ROOT

LARGE = ("cryptography", "escpos.printer", "pandas", "PIL", "scipy", "torch")


@pytest.mark.slow
def test_serving_and_printing_load_none_of_them():
    code = f"""if True:
        import sys, edge.app.site, edge.web.app
        from edge.kitchen import encoding, model
        encoding.encoded((), model.printers.PrinterSetup("Pass", "pass"))
        print(*sys.modules.keys() & {LARGE})"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, [], "")
