from tests.support import line, order, session, words_in
from tests.web.console.forms import Form

PAGE = "/console/menu/roles"


def test_proposals_count_only_once_they_are_confirmed(owner, manager):
    def roles():
        return [c.get("role") for c in manager.get("/v1/menu")["categories"]]

    form = Form(owner, PAGE, PAGE)
    assert roles() == [None, None]
    assert "Proposed" not in words_in(form.send(**{"role.extras": "side"}))
    assert roles() == ["main", "side"]


def test_a_stale_proposal_does_not_replace_a_confirmed_role(owner, office):
    stale = Form(owner, PAGE, PAGE)
    Form(owner, PAGE, PAGE).send(**{"role.extras": "drink"})
    assert "apart from Extras" in words_in(stale.send())
    assert [c.role for c in office.menu().categories] == ["main", "drink"]


def test_the_api_proposes_from_both_orders_and_sessions(office, start):
    office.import_menu("Category,Name,Price\nMains,Burger,12\nXa,Xa,7\n")
    manager = (appliance := start()).device("manager")
    appliance.device("board").upload("orders", *(order(str(n), ["xa"]) for n in range(20)))
    assert manager.get("/v1/roles")["categories"][1]["proposed"] == "side"
    tables = [session(str(n), lines=[line("xa" if n else "burger")]) for n in range(20)]
    appliance.device("tablet").upload("sessions", *tables)
    assert manager.get("/v1/roles")["categories"][1] == {
        "id": "xa",
        "name": "Xa",
        "role": None,
        "proposed": "main",
        "reason": "100% of its sales have no other food.",
    }
