import pytest

from tests.support import words_in
from tests.web.console.forms import Form
from tests.web.console.grid_steps import add_extras, change, keys

PAGE = "/console/menu/prices"


def prices(office, *ids):
    menu = office.menu()
    return [(menu.items | menu.choices)[id].price for id in ids]


def adjusted(owner, **fields):
    return Form(owner, Form(owner, PAGE, f"{PAGE}/adjust").send(**fields), f"{PAGE}/save")


def test_ten_percent_sent_twice_is_added_once_and_only_after_checking(owner, office):
    version, review = office.menu().version, adjusted(owner, by="10", category="mains")
    assert office.menu().version == version
    assert "Saved 5 changes" in words_in(review.send())
    assert "nothing to change" in words_in(review.send())
    assert prices(office, "burger", "soup", "cola") == [1320, 550, 400]
    assert office.menu().version == version + 1


def test_one_undo_takes_back_every_price(appliance, owner, office):
    add_extras(appliance, "burger")
    before, saved = office.menu(), adjusted(owner, by="10", choices="true").send()
    assert prices(office, "cola", "extras.cheese") == [440, 110]
    Form(owner, saved, "/console/changes/undo").send()
    assert office.menu().categories == before.categories


def test_a_second_manager_is_told_that_the_rise_may_have_been_made(owner):
    late = Form(owner, PAGE, f"{PAGE}/adjust")
    assert "comes on top" not in words_in(late.send(by="10"))
    adjusted(owner, by="10").send()
    assert "comes on top" in words_in(late.send(by="10"))


def test_choices_change_only_if_asked_and_a_free_one_stays_free(appliance, owner, office):
    add_extras(appliance, "burger", "wrap")
    ids = "burger", "extras.cheese", "extras.no-onions"
    adjusted(owner, by="0.25", unit="money").send()
    assert prices(office, *ids) == [1225, 100, 0]
    adjusted(owner, by="0.25", unit="money", sign="down", choices="true").send()
    assert prices(office, *ids) == [1200, 75, 0]


def test_costs_are_not_rounded_like_prices(appliance, owner, office):
    change(appliance, "burger", cost=333)
    adjusted(owner, by="2.5", field="cost", rounding="100-0").send()
    assert [office.menu().items[id].cost for id in ("burger", "wrap")] == [341, None]


def test_a_typed_list_saves_only_what_was_typed(appliance, owner, office):
    change(appliance, "soup", cost=100)
    form, key = Form(owner, PAGE, PAGE), keys(office)
    change(appliance, "wrap", price=850)
    typed = {"price.{burger}": "12.5", "cost.{burger}": "4", "cost.{soup}": ""}
    review = form.send(**{name.format_map(key): text for name, text in typed.items()})
    assert "Burger Mains Now £12.00" in words_in(review)
    Form(owner, review, f"{PAGE}/save").send()
    found = [office.menu().items[id] for id in ("burger", "wrap", "soup")]
    assert [(i.price, i.cost) for i in found] == [(1250, 400), (850, None), (500, None)]


def test_nothing_is_saved_over_another_persons_price_until_it_was_shown(appliance, owner, office):
    review = adjusted(owner, by="10")
    change(appliance, "burger", price=1500)
    again = review.send()
    assert "Was £12.00 when you began Now £15.00" in words_in(again)
    assert prices(office, "burger", "wrap") == [1500, 800]
    Form(owner, again, f"{PAGE}/save").send()
    assert prices(office, "burger", "wrap") == [1320, 880]


def test_a_mistyped_price_is_named_and_the_other_figures_are_kept(owner, office):
    burger, wrap = (f"price.{keys(office)[id]}" for id in ("burger", "wrap"))
    refusal = Form(owner, PAGE, PAGE).send(**{burger: "13", wrap: "8.999"})
    assert refusal.status_code == 422
    assert "Wrap: '8.999' is not a price" in words_in(refusal)
    Form(owner, Form(owner, refusal, PAGE).send(**{wrap: "9"}), f"{PAGE}/save").send()
    assert prices(office, "burger", "wrap") == [1300, 900]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"by": "100", "sign": "down"}, "from 0 to 99"),
        ({"by": "NaN"}, "from 0 to 1000"),
        ({"by": "3", "sign": "down", "unit": "money"}, "Fries would cost nothing"),
    ],
)
def test_an_impossible_change_is_refused(owner, fields, said):
    refusal = Form(owner, PAGE, f"{PAGE}/adjust").send(**fields)
    assert refusal.status_code == 422
    assert said in words_in(refusal)


@pytest.mark.slow
def test_the_largest_menu_with_long_names_changes_in_one_form(office, start):
    rows = (f"Mains,{'Ж' * 100} {n},10\n" for n in range(2000))
    office.import_menu("Category,Name,Price\n" + "".join(rows))
    adjusted(start().person("manager"), by="10").send()
    assert set(office.menu().prices) == {1100}
