import getpass

import pytest
from click import ClickException
from click.testing import CliRunner

from edge.cli.main import maitre as command
from edge.core.errors import BadInput
from tests.menu.stock import SAUCE, give_options
from tests.support import MEALS, eventually, maitre


@pytest.fixture
def run(office):
    office.import_menu(MEALS)

    def run(*words):
        result = CliRunner().invoke(
            command,
            [*words, "--data", office.folder],
            catch_exceptions=False,
            standalone_mode=False,  # so that click raises its own errors too
        )
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["sold-out", "FRIES (large)"], "Fries (Large): sold out until the next business day."),
        (["sold-out", "cola", "--until-further-notice"], "Cola: sold out until further notice."),
        (
            ["sold-out", "Mains", "--category"],
            "Category Mains: sold out until the next business day.",
        ),
        (["pin", "Satay", "--until", "2199-01-31"], "Satay: pinned at 1 until 2199-01-31."),
        (["keep-order", "Mains"], "Category Mains: kept in the owner's order."),
        (["never-suggest", "drinks", "--category"], "Category Drinks: never suggested."),
        (["hours", "Wrap", "Sat 8am-12pm"], "Wrap: on sale Sat 08:00-12:00."),
    ],
)
def test_a_rule_is_set_shown_logged_and_undone(run, monkeypatch, words, said):
    monkeypatch.delenv("SUDO_USER", raising=False)
    assert run("rules", *words).splitlines()[0] == said
    assert run("rules", "show") == f"{said}\n"
    assert f"{getpass.getuser()} (command line)  {said}" in run("rules", "log")
    run("rules", *words[:2], *{"--category"}.intersection(words), "--undo")
    assert run("rules", "show") == "There are no rules.\n"


@pytest.mark.parametrize(
    ("words", "error", "message"),
    [
        (["sold-out", "Burgr"], BadInput, "did you mean 'Burger'"),
        (["hours", "Wrap", "Fri", "22:00-02:00"], ClickException, "one pair of quotes"),
        (["hours", "Wrap"], ClickException, "or --undo"),
    ],
)
def test_a_slip_changes_nothing(run, words, error, message):
    with pytest.raises(error, match=message):
        run("rules", *words)
    assert run("rules", "show") == "There are no rules.\n"


@pytest.mark.parametrize("words", [["sold-out", "Fries"], ["hours", "Fries", "Sat"]])
def test_a_dry_run_says_what_else_would_go_and_saves_nothing(run, office, words):
    before = office.dump()
    assert run("rules", *words, "--dry-run").splitlines()[1:] == [
        "It also takes off Wrap meal (a meal that needs it), Fries (Large) (another size).",
        "Nothing was saved.",
    ]
    assert office.dump() == before


def test_selling_out_a_name_that_two_dishes_have_says_which(run, office):
    office.import_menu("ID,Category,Name,Price\n1,Starters,Tikka,4\n2,Grill,Tikka,9\n")
    assert [said.partition(":")[0] for said in run("rules", "sold-out", "tikka").splitlines()] == [
        "Tikka in Starters (id 1)",
        "Tikka in Grill (id 2)",
    ]
    run("rules", "sold-out", "2", "--undo")
    assert run("rules", "show").startswith("Tikka in Starters (id 1): sold out")
    assert "Grill" not in run("rules", "show")


def test_a_choice_is_sold_out_by_its_name(run, office):
    give_options(office, {"satay": [SAUCE]})
    said = "Choice Mayo of Sauce: sold out until the next business day.\n"
    assert run("rules", "sold-out", "mayo", "--choice") == run("rules", "show") == said
    assert "Satay (it needs that choice)" in run("rules", "sold-out", "chilli", "--choice")


def test_the_menu_shows_why_an_item_is_not_on_offer(run):
    run("rules", "hours", "Slaw", "Sun")
    lines = run("menu", "show", "--exclude", "peanut", "--at", "2026-01-09 12:00").splitlines()
    reasons = {line.split()[0]: line.rpartition("  ")[2] for line in lines}
    assert (reasons["Slaw"], reasons["Cola"]) == ("outside its hours", "cola")
    assert reasons["Satay"].startswith("excluded")


def test_a_running_appliance_follows_a_command(office, start):
    office.import_menu(MEALS)
    manager = start().device("manager")
    maitre("rules", "sold-out", "satay", "--data", office.folder)
    maitre("rules", "owners-order", "on", "--data", office.folder)
    eventually(lambda: manager.get("/v1/rules")["owners_order"])
    assert manager.poll()[1]["mains"] == ["burger", "wrap"]


def test_a_dry_run_with_mapped_columns_says_what_it_read(run, office):
    file = office.file("Ref;What;Paid\n1;Cola;4,00\n1;Tip;1,00\n2;Cola;-4,00\n")
    flags = ("--column", "order=Ref", "--column", "Item=what", "--column", "price=3", "--dry-run")
    said = run("orders", "import", str(file), *flags)
    assert "Read 1 order of 1 item and 1 refund of GBP 4.00: GBP 0.00 net, no dates." in said
    assert 'order from "Ref", item from "What", price from "Paid"' in said
    assert "Rows skipped (no item): 1." in said
    assert office.rows("SELECT * FROM orders") == []
