"""Training as a job: from the stored orders to a bundle that is written, installed, or both."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from edge.core.errors import BadInput
from edge.core.wording import Notice, notice
from edge.db import Db, changes, files, restaurant
from edge.fleet.office import baskets
from edge.runtime import jobs
from edge.suggesting import installing
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import Bundle, Manifest


def on_this_machine(folder: Path, others: Sequence[Path], seed: int) -> Bundle:
    from edge.training import pipeline  # PyTorch is slow to import, and may be absent

    jobs.progress("Reading the orders")
    past, rival = baskets.in_folders(folder, others), baskets.model_to_beat(folder)
    return pipeline.train(past, seed=seed, active=rival)


def train(
    folder: Path, fit: Callable[[], Bundle], out: Path | None, install: bool
) -> Iterator[Notice]:
    """Keeping the right model is a success, so that a timer does not report it as a failure."""
    try:
        if install:  # before the long work, a wrong folder or a release must show
            with Db(folder) as db, db.read() as tx:
                if not out:
                    suggesting_sql.require_no_release(tx)
        bundle = fit()
        jobs.progress("Saving the model")
        yield from described(bundle.manifest)
        if out:
            files.write_durably(out, bundle.data)
            yield notice("model_written", "Wrote model {id}.", id=bundle.id)
            if gate.defeats(bundle.manifest.comparisons):
                yield notice("written_model_worse", "It is worse than what serves now.")
        if install:
            yield from installed(folder, bundle, suggesting_sql.Origin.UNATTENDED)
    except BadInput as error:
        if error.notice.code == "model_worse":
            yield notice("model_kept_out", "Model {id}: {why}", id=bundle.id, why=str(error))
        elif error.notice.code == "release_stays":
            yield error.notice
        else:
            raise


def for_the_console(folder: Path, who: str) -> Iterator[Notice]:
    jobs.progress("Loading PyTorch")
    for line in train(folder, partial(on_this_machine, folder, (), 0), None, install=True):
        if line.code == "model_installed":
            with Db(folder) as db, db.write() as tx:
                changes.log(tx, restaurant.corrected_now(tx), who, f"Trained a model. {line}")
        yield line


def installed(
    folder: Path, bundle: Bundle, origin: suggesting_sql.Origin, even_if_worse: bool = False
) -> list[Notice]:
    with Db(folder) as db:
        rival = installing.install(db, bundle, origin, even_if_worse)
        with db.read() as tx:
            kind = ", as a release" if suggesting_sql.active_release(tx) else ""
    too_few = notice(
        "model_not_compared",
        "Too few orders are newer than model {id} to compare the two.",
        id=rival,
    )
    done = notice("model_installed", "Installed model {id}{kind}.", id=bundle.id, kind=kind)
    return [too_few, done] if rival else [done]


def described(manifest: Manifest) -> Iterator[Notice]:
    orders, items = manifest.orders, len(manifest.encoder.items)
    yield notice(
        "trained_on",
        "Trained on {orders:,} orders and {items:,} items.",
        orders=orders,
        items=items,
    )
    if manifest.evaluation is None:
        yield notice("not_scored", "None of the newest orders had two items, so it was not scored.")
    else:
        ours, popular = manifest.evaluation.model, manifest.evaluation.popular
        yield notice(
            "model_scored",
            "On {questions:,} held-back questions the next item was in its top three "
            "{ours:.1%} of the time; best sellers scored {popular:.1%}.",
            questions=ours.questions,
            ours=ours.top3,
            popular=popular.top3,
        )
    for comparison in manifest.comparisons:
        yield notice("compared_in_training", "In training: {result}", result=str(comparison))
