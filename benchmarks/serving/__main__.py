from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.serving import (
    endurance,
    growth,
    history,
    memory,
    released,
    rig,
    schedule,
    throughput,
    workers,
)

QUICK = {
    "workers": workers.run,
    "throughput": throughput.run,
    "schedule": schedule.run,
    "ten-times": schedule.run_ten_times,
    "history": history.run,
    "growth": growth.run,
    "memory": memory.run,
    "kills": endurance.run_kills,
    "writes": endurance.run_writes,
}
PARTS = QUICK | {"released": released.run, "soak": endurance.run_soak, "idle": endurance.run_idle}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--keep", type=click.Path(True, file_okay=False), help="Reuse the stock in this folder."
)
def main(names: tuple[str, ...], keep: str | None) -> None:
    """With no names, all but released, soak and idle. Their folder must be on a real disk."""
    rig.load_from_the_other_core()
    with nullcontext(keep) if keep else TemporaryDirectory() as scratch:
        for name in names or QUICK:
            print(f"\n{name}", flush=True)
            PARTS[name](Path(scratch))


main()
