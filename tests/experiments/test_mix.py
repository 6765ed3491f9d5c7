from dataclasses import replace

import msgspec
import numpy as np
import pytest
from msgspec import structs

from benchmarks.early_evidence import BOARD_PERIOD, PERIOD, assigned, first_rows, on_the_first_day
from edge.core.money import Currency
from edge.experiments.model import early
from edge.experiments.model.arms import MenuShares
from edge.experiments.model.headline import headline
from edge.experiments.model.intervals import compare, compare_part
from edge.experiments.model.judgement import Finding
from edge.experiments.model.mix import Lines, Picks, own_categories
from edge.experiments.model.moments import Moments
from edge.experiments.model.outcomes import Outcomes
from edge.experiments.model.pooling import Stratum, pool, strata
from edge.experiments.model.sentences import Sentences, pooled_summary
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Trial
from edge.menu.model.menu import Category, Item, Menu

TAB = Target.TAB_VALUE
PIE, STEAK, TEA = (
    Item("pie", "Pie", 1000, 200),
    Item("steak", "Steak", 1400, 900),
    Item("t", "T", 300, 50),
)
WATER = Item("water", "Water", 0, 0)
MENU = Menu(
    1, (Category("mains", "Mains", (PIE, STEAK)), Category("drinks", "Drinks", (TEA, WATER)))
)
USUAL = {"steaks": 0.5, "mains": 2, "teas": 1}
DEARER = {"steaks": 0.6}  # 80 more on a tab of 2,700


def trial_of(days=21, seed=0, paid=lambda row, price: price, settings=(), extra=(), **arms):
    """`arms` say how their guests differ from the usual ones."""
    dice, rows = np.random.default_rng(seed), 100 * days
    period = replace(PERIOD, experiment=structs.replace(PERIOD.experiment, **dict(settings)))
    names = assigned(period, dice, rows)
    habit = {key: np.array([arms.get(a, {}).get(key, USUAL[key]) for a in names]) for key in USUAL}
    hunger = dice.gamma(4, 1 / 4, rows)
    mains, teas = (dice.poisson(hunger * habit[key]) for key in ("mains", "teas"))
    steaks = dice.binomial(mains, habit["steaks"])
    sold = [
        (row, item, n, n * paid(row, item.price))
        for row, counts in enumerate(zip(mains - steaks, steaks, teas, strict=True))
        for item, n in zip((PIE, STEAK, TEA), counts, strict=True)
        if n
    ]
    at, items, portions, amounts = zip(*sold, *extra, strict=True)
    tabs = np.bincount(at, amounts, rows)
    costs = np.bincount(at, np.multiply([item.cost for item in items], portions), rows)
    outcomes = outcomes_of(names, {TAB: tabs, Target.MARGIN: tabs - costs})
    lines = Lines(slice(0, rows), at, [item.id for item in items], portions, amounts)
    return Trial(period, outcomes, Picks.of(outcomes, [lines], [MENU], period.experiment.target))


def outcomes_of(arms, values, **more):
    none, zeros = np.zeros(len(arms), bool), np.zeros(len(arms), int)
    return Outcomes(arms, none, np.arange(len(arms)) // 100, zeros, zeros, none, values, **more)


def worded(trial):
    return Sentences(trial, Currency.named("GBP"))


def width(lift):
    return lift.difference.high - lift.difference.low


def test_dearer_dishes_are_shown_long_before_the_tab_and_win_nothing():
    trial = trial_of(choice=DEARER)
    found, said = trial.judgements[-1], headline(worded(trial))
    assert 0 < found.mix.difference.low < 80 < found.mix.difference.high
    assert width(found.mix) < width(found.lift) / 5
    assert (found.finding, trial.winner, trial.offer) == (Finding.TOO_EARLY, None, None)
    assert (said.answer, said.tone) == (
        "Too early to tell, but guests choose dearer dishes",
        "open",
    )
    assert "if they order as many. Whether they do is not proven" in said.reason
    assert (found.mix_forecast, bool(trial.judgements[1].mix_forecast)) == (None, True)


def test_the_parts_add_up_to_the_lift():
    found = trial_of(choice=DEARER | {"mains": 2.3}).judgements[-1]
    for unit in ("difference", "percent"):
        mix, volume, lift = (
            getattr(x, unit).estimate for x in (found.mix, found.volume, found.lift)
        )
        assert mix + volume == pytest.approx(lift)
    assert found.mix.control == found.lift.control


def test_guests_who_make_up_for_dearer_dishes_with_fewer_are_owned_up_to():
    trial = trial_of(60, choice={"steaks": 0.95, "mains": 2 * 1200 / 1380})
    said = headline(worded(trial))
    assert said.answer == "Too early to tell: guests choose dearer dishes, but order less"
    assert "But they order fewer dishes, or from other categories, which comes to" in said.reason
    assert trial.winner is None


def test_more_dishes_are_no_mix_even_beside_an_arm_that_sells_dearer_ones():
    trial = trial_of(100, correlation={"mains": 3, "teas": 2}, choice={"steaks": 1})
    found = trial.judgements[1]
    assert (found.mix.difference.sign, found.volume.difference.sign) == (0, 1)
    assert abs(found.mix.percent.estimate) < 1


def test_the_dearer_dish_may_be_the_one_with_less_margin():
    trial = trial_of(settings={"target": Target.MARGIN}, choice=DEARER)
    mix = trial.judgements[-1].mix.difference
    assert mix.low < -60 < mix.high < 0
    assert headline(worded(trial)).answer.endswith("guests choose dishes with less margin")


@pytest.mark.parametrize(
    "paid",
    [
        lambda row, price: price * (row % 20 > 0),
        lambda row, price: price + 200 * (row > 1000),
        lambda row, price: price * 10**5 if row in (7, 8) else price,
    ],
    ids=["tables on the house", "a price rise", "mistyped prices"],
)
def test_the_prices_paid_do_not_drown_the_mix(paid):
    plain, found = (trial_of(choice=DEARER, **how).judgements[-1] for how in ({}, {"paid": paid}))
    assert found.mix.difference.sign == 1
    assert width(found.mix) < 1.1 * width(plain.mix)


def test_a_mistyped_quantity_of_a_free_dish_does_not_make_more_dishes_pass_for_dearer_ones():
    trial = trial_of(choice={"teas": 3}, extra=[(5, WATER, 10_000, 0), (6, TEA, 10_000, 0)])
    found = trial.judgements[-1]
    assert (found.mix.difference.sign, found.volume.difference.sign) == (0, 1)
    assert trial.picks.worth[trial.picks.worth < 1000].max() == pytest.approx(300, rel=0.01)


def test_where_no_category_has_a_choice_rounding_shows_no_mix():
    trial = trial_of(**{arm: {"steaks": 0} for arm in ("owner", "correlation", "choice")})
    found = trial.judgements[-1]
    assert (found.mix.difference.sign, found.mix_forecast) == (0, None)
    assert "no difference of 1% or more" in early.mix_summary(worded(trial), found)


def test_lost_uploads_bar_any_word_on_the_mix():
    trial = trial_of(choice=DEARER)
    shares = MenuShares(owner=0.5, correlation=0.2, choice=0.3)
    period = replace(PERIOD, experiment=structs.replace(PERIOD.experiment, arms=shares))
    trial = replace(trial, period=period)
    assert early.mix_summary(worded(trial), trial.judgements[-1]) is None


def test_a_dish_under_popular_too_is_compared_with_its_own_kind():
    menu = Menu(1, (Category("popular", "Popular", (STEAK, TEA)), *MENU.categories))
    assert own_categories(menu)["steak"].id == "mains"


def test_a_part_that_is_the_whole_has_the_wholes_interval():
    dice = np.random.default_rng(0)
    pair = Moments.of(dice.gamma(2, 11, 90)), Moments.of(dice.gamma(2, 9, 200))
    nothing = Moments(90, 0, 0), Moments(200, 0, 0)
    part, whole = compare_part(pair, nothing, pair, 0.05), compare(pair, 0.05)
    assert structs.astuple(part.percent) == pytest.approx(structs.astuple(whole.percent))


def test_the_first_days_forecast_is_when_the_interval_is_that_narrow():
    earlier = trial_of(10, seed=1)
    wait = on_the_first_day(PERIOD, earlier.outcomes, earlier.picks).mix_forecast
    reached = trial_of(wait.days).judgements[-1].mix.percent
    assert (reached.high - reached.low) / 2 == pytest.approx(wait.percent, rel=0.15)


def test_a_forecast_counts_the_large_tabs_that_a_long_period_will_keep():
    tabs = np.tile([900.0, 1100], 100)
    tabs[:3] = 5000, 5000, 2500
    earlier = outcomes_of(assigned(PERIOD, np.random.default_rng(0), 200), {TAB: tabs})
    assert Trial(PERIOD, earlier).outlook.spread == pytest.approx(tabs.std() / tabs.mean(), 0.02)


def test_head_office_pools_the_mix_of_the_stores_that_send_it():
    (new,), (old,) = (
        list(strata(trial_of(settings={"arms": MenuShares(0.5, 0, 0.5)}, seed=seed, choice=DEARER)))
        for seed in (0, 1)
    )
    sent = {name: value for name, value in msgspec.to_builtins(old).items() if name != "mix"}
    (pooled,) = pool([("new", new), ("old", msgspec.convert(sent, Stratum))])
    assert (pooled.stores, pooled.finding) == (2, Finding.TOO_EARLY)
    assert 0 < pooled.mix.low < 100 * 80 / 2700 < pooled.mix.high
    assert "Guests choose dearer dishes, worth +" in str(pooled_summary(pooled))


class TestFirstBasket:
    def cars(self, first_values=lambda firsts: firsts, leaves=lambda arms, firsts: firsts < 0):
        dice = np.random.default_rng(0)
        arms, firsts = assigned(BOARD_PERIOD, dice, 6000), dice.gamma(2, 400, 6000)
        left = leaves(arms, firsts)
        tabs = (firsts + dice.gamma(2, 100, 6000) + 50 * (arms != "none")) * ~left
        found = outcomes_of(arms, {TAB: tabs}, first_values=first_values(firsts))
        return replace(found, abandoned=left)

    def lift(self, outcomes):
        return Trial(BOARD_PERIOD, outcomes).judgements[-1].lift

    @pytest.mark.parametrize(
        "first_values",
        [
            lambda firsts: firsts,
            lambda firsts: firsts * (np.arange(6000) % 10 > 0),
            lambda firsts: np.where(np.arange(6000) == 9, 10**9, firsts),
        ],
        ids=["all known", "some empty", "one mistyped"],
    )
    def test_it_narrows_the_interval_around_the_truth(self, first_values):
        narrow, plain = (self.lift(self.cars(f)) for f in (first_values, lambda x: 0 * x))
        assert narrow.difference.low < 50 < narrow.difference.high
        assert width(narrow) < width(plain) / 2

    def test_it_does_not_hide_that_large_orders_drive_off(self):
        cars = self.cars(leaves=lambda arms, firsts: (arms != "none") & (firsts > 1800))
        tabs, found = cars.values[TAB], self.lift(cars).difference
        seen = tabs[cars.arms != "none"].mean() - tabs[cars.arms == "none"].mean()
        assert found.low < seen < found.high < 0

    @pytest.mark.filterwarnings("error")
    @pytest.mark.parametrize("rows", [1, 2, 40])
    def test_a_few_cars_are_too_few(self, rows):
        assert self.lift(first_rows(self.cars(), rows)) is None
