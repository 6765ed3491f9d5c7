"""What can be said before whole tabs prove anything: the mix, and how long the wait will be."""

from collections.abc import Iterator

from edge.core.wording import counted
from edge.experiments.model.forecast import MIX, Basis, Outlook
from edge.experiments.model.intervals import FEWEST_AN_ARM, Range
from edge.experiments.model.judgement import Finding, Judgement
from edge.experiments.model.sentences import DISHES, Words, amounts

_WHICH = "Which dishes guests choose within a category"


def mix_shown(found: Judgement) -> int:
    """1 if guests are shown to choose dearer dishes, -1 if cheaper, and otherwise 0."""
    return found.mix.difference.sign if found.mix and found.finding is not Finding.UNRELIABLE else 0


def answer_with_mix(words: Words, found: Judgement, answer: str) -> str:
    """For an arm whose mix is shown."""
    way = mix_shown(found)
    chosen = f"guests choose {_dishes(words, way)}"
    if found.volume and found.volume.difference.sign == -way:
        return f"{answer}: {chosen}, but order {'less' if way > 0 else 'more'}"
    return f"{answer}, but {chosen}"


def mix_evidence(words: Words, found: Judgement, in_brief: bool = False) -> Iterator[str]:
    """Nothing, unless the arm's mix is shown. In brief, it names the arm and gives no interval."""
    if not (way := mix_shown(found)) or not found.mix or not found.volume:
        return

    def about(part: Range, per: str) -> str:
        estimate, low, high = _monthly(words, found.arm, part)
        return f"about {estimate} {per}" + ("" if in_brief else f" ({low} to {high})")

    guests = f"With {words.name(found.arm)}, guests" if in_brief else "Guests"
    worth = about(found.mix.difference, f"a month in {words.money}")
    yield f"{guests} choose {_dishes(words, way)}, worth {worth} if they order as many."
    if more := (volume := found.volume.difference).sign:
        they, how_many = "They also" if more == way else "But they", "more" if more > 0 else "fewer"
        ordered = f"{how_many} dishes, or from other categories"
        yield f"{they} order {ordered}, which comes to {about(volume, 'a month')}."
    elif in_brief:
        yield "Whether they do is not proven."
    else:
        _, low, high = _monthly(words, found.arm, volume)
        yield f"Whether they do is not proven: that part could be anything from {low} to {high}."


def mix_summary(words: Words, found: Judgement) -> str | None:
    if evidence := " ".join(mix_evidence(words, found)):
        return evidence
    if found.finding is Finding.UNRELIABLE:
        return None
    if found.mix_is_negligible:
        return f"{_WHICH} makes no difference of {MIX.negligible:.0%} or more."
    wait = _mix_wait(words, found) if not words.is_over else None
    if not found.mix:
        return wait
    _, low, high = _monthly(words, found.arm, found.mix.difference)
    so_far = f"{_WHICH} could be worth anything from {low} to {high} a month."
    return f"{so_far} {wait}" if wait else so_far


def waiting(words: Words, found: Judgement) -> Iterator[str]:
    """How long an answer about money will take."""
    if found.forecast:
        yield f"An answer should take {words.duration(found.forecast)}."
        if wait := _mix_wait(words, found):
            yield wait
        if (outlook := words.trial.outlook) and outlook.basis is not Basis.PERIOD:
            yield _basis(words, outlook)
        if not found.lift:
            yield "A large gain shows sooner."
    elif found.finding is Finding.TOO_EARLY:
        yield (
            "There is nothing yet to say how long an answer will take. That needs the first "
            f"{FEWEST_AN_ARM} {words.units}, or past orders with prices."
        )


def _mix_wait(words: Words, found: Judgement) -> str | None:
    if not (wait := found.mix_forecast):
        return None
    return f"To see whether guests choose {_dishes(words, 1)} should take {words.duration(wait)}."


def _basis(words: Words, outlook: Outlook) -> str:
    rate = counted(max(round(outlook.a_day), 1), words.units.removesuffix("s"))
    if outlook.basis is Basis.EARLIER:
        return f"That goes by earlier trade, of about {rate} a day."
    if outlook.basis is Basis.ORDERS:
        return f"That goes by the till's orders, as if they were {rate} a day."
    return f"That assumes {rate} a day, since the till's orders have no dates."


def _dishes(words: Words, way: int) -> str:
    return DISHES[words.trial.money][way]


def _monthly(words: Words, arm: str, difference: Range) -> list[str]:
    return amounts(words.trial.monthly(arm, difference), words.currency, words.phrasebook)
