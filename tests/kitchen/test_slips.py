"""What reaches the paper."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from edge.kitchen import encoding
from edge.kitchen.model import letters, paper
from edge.kitchen.model.paper import Row, Style
from edge.kitchen.model.printers import CodePage, PrinterSetup
from tests.kitchen.steps import printed, send, the_bill, waive
from tests.support import line, set_clock

# Open the drawer, cut, ask for the status, in plain bytes and in look-alikes.
COMMANDS = "a\x1bp\x00\x19\xfa b\x1dV\x00 c\x10\x04\x01\x7f\x9b\n1 x Steak ←p ↔V ►♦☺ ␛p \u2028d"


def words(ticket):
    return " ".join(ticket.split())


@pytest.fixture(autouse=True)
def _evening(monkeypatch):
    set_clock(monkeypatch, "2027-01-01T19:30+00:00")


def test_each_station_gets_its_own_lines_with_notes_and_allergies(stocked, tablet, add_printer):
    kitchen, bar = add_printer(columns=32), add_printer("Bar", ["bar"], columns=32)
    meal = line("burger-meal", 2) | {"choices": ["burger", "slaw", "cola"]}
    send(
        tablet,
        meal,
        line("satay") | {"note": "sauce on the side, and very well done"},
        exclude=["peanut"],
    )
    assert printed(stocked, kitchen)[0].splitlines() == [
        "Table 4",
        "KITCHEN #1, 1 Jan 19:30",
        "ALLERGY: PEANUT",
        "-" * 32,
        "2 x Burger meal",
        "    Burger",
        "    Slaw",
        "1 x Satay",
        "    Note: sauce on the side, and",
        "    very well done",
        "!! Has peanut",
    ]
    assert words(printed(stocked, bar)[0]).endswith("-- 2 x Cola Part of Burger meal")


def test_voids_allergies_and_moves_follow_their_round_and_only_there(
    stocked, tablet, staff, add_printer
):
    kitchen, bar = add_printer(), add_printer("Bar", ["bar"])
    send(tablet, "burger", "satay")
    waive(staff, "burger")
    send(tablet, "satay", kind="allergy", exclude=["peanut"])
    staff.patch(f"/v1/bills/{the_bill(staff)['id']}", table="Terrace")
    send(tablet, kind="call")
    _, void, allergy, move = map(words, printed(stocked, kitchen))
    assert void.startswith("VOID: DO NOT MAKE Table 4 KITCHEN #1, 1 Jan 19:30, Sam")
    assert void.endswith("- VOID 1 x Burger Reason: Changed their mind")
    assert allergy.startswith("ALLERGY WARNING Table 4")
    assert allergy.endswith("- 1 x Satay !! Has peanut")
    assert move.startswith("TABLE MOVED: NOT A NEW ORDER Terrace Was at Table 4")
    assert "Burger" not in move
    assert printed(stocked, bar) == []


def test_late_round_is_marked_on_paper(stocked, tablet, printer):
    send(tablet, "burger", waited_s=5)
    assert "It came late." in words(printed(stocked, printer)[0])


def test_guests_note_sends_no_command_and_makes_no_line_of_its_own(stocked, tablet, printer):
    send(tablet, line("burger") | {"note": "plain"}, exclude=["egg"])
    printed(stocked, printer)
    usual = set(printer.commands)
    send(tablet, line("burger") | {"note": COMMANDS})
    _, ticket = printed(stocked, printer)
    assert set(printer.commands) == usual
    assert not any(row.startswith("1 x Steak") for row in ticket.splitlines())


@settings(max_examples=150)
@given(st.text(st.characters(), max_size=60), st.sampled_from(CodePage), st.sampled_from(Style))
@example(COMMANDS, CodePage.BASIC, Style.DETAIL)
@example("花生\x1bp\x00", CodePage.WESTERN, Style.TITLE)
def test_no_text_adds_a_control_byte_or_runs_off_the_paper(text, page, style):
    setup, slip = PrinterSetup("P", "p", columns=32, code_page=page), (Row(text, style, "1.00"),)
    lines = list(paper.laid_out(slip, setup))
    blank = tuple(Row("", style) if style is not Style.RULE else paper.RULE for _, style in lines)

    def controls(slip):
        return bytes(byte for byte in encoding.encoded(slip, setup) if byte < 0x20 or byte == 0x7F)

    assert controls(slip) == controls(blank)
    assert all(len(row) <= (16 if style is Style.TITLE else 32) for row, style in lines)


@pytest.mark.parametrize("page", CodePage)
def test_code_page_and_cut_are_those_of_the_library(page):
    from escpos.printer import Dummy

    start, end = Dummy(), Dummy()
    start.magic.force_encoding(page.value)
    end.cut(mode="PART")
    setup = PrinterSetup("P", "p", code_page=page)
    ticket = encoding.encoded(paper.sample(setup), setup)
    assert ticket.startswith(b"\x1b@\x1c." + start.output)
    assert ticket.endswith(end.output)


@pytest.mark.parametrize(
    ("text", "page", "expected"),
    [
        ("Käsespätzle, 5 €", CodePage.WESTERN, "Käsespätzle, 5 €"),
        ("cre\u0300me bru\u0302le\u0301e", CodePage.WESTERN, "crème brûlée"),
        (
            "can\u2019t eat orzeszków \u2014 żadnych",
            CodePage.BASIC,
            "can't eat orzeszków - zadnych",
        ),
        ("без орехов", CodePage.CYRILLIC, "без орехов"),
        ("no 🥜\ufe0f!", CodePage.WESTERN, "no [peanuts]!"),
    ],
)
def test_text_that_can_be_written_is_whole(text, page, expected):
    assert letters.spelt(text, page) == (expected, True)


def test_allergy_note_that_the_printer_cannot_write_is_flagged(stocked, tablet, staff, printer):
    send(tablet, line("burger") | {"note": (note := "NO حساسية من الفول please")})
    ticket = words(printed(stocked, printer)[0])
    assert ticket.startswith("!! TEXT IS MISSING !!")
    assert ticket.endswith("Note: NO [...] please")
    assert staff.get("/v1/kitchen")["waiting"][0]["lines"][0]["note"] == note


@pytest.mark.parametrize(
    ("page", "letter"), list(zip(CodePage, "éðřėğλжñ", strict=True)), ids=list(CodePage)
)
def test_test_print_shows_the_code_pages_letters(stocked, manager, add_printer, page, letter):
    printer = add_printer(code_page=page)
    manager.call("POST", f"/v1/printers/{printer.id}/test")
    (ticket,) = printed(stocked, printer)
    assert letter in ticket
    assert "<" + "=" * 40 + ">" in ticket.splitlines()
    assert "MISSING" not in ticket


def test_pro_forma_bill_has_comps_the_service_charge_and_the_split(
    stocked, tablet, staff, add_printer
):
    add_printer()
    till = add_printer("Till", [], prints_bills=True, columns=32)
    send(tablet, line("burger", 2), "cola", "wrap", "satay")
    waive(staff, "wrap")
    waive(staff, "cola", "comp", "Rude guest")
    path = f"/v1/bills/{the_bill(staff)['id']}"
    staff.patch(path, service_rate=1250, split={"payers": 2, "lines": {"1-4": [2], "1-2": [2]}})
    till.switch_off()
    for _ in range(2):  # nothing came out, so the waiter presses again
        assert staff.http.post(f"{path}/print", json={}).json["id"] == till.id
    till.switch_on()
    (ticket,) = printed(stocked, till)
    assert ticket.splitlines() == [
        "Table 4",
        "Pro-forma bill 1, 1 Jan 19:30",
        "-" * 32,
        "2 x Burger                 24.00",
        "1 x Cola                    4.00",
        "    On the house           -4.00",
        "1 x Satay                   7.00",
        "-" * 32,
        "Subtotal                   31.00",
        "Service charge 12.5%        3.88",
        "Total                  GBP 34.88",
        "-" * 32,
        "Guest 1 of 2               13.50",
        "    1/2 of 2 x Burger",
        "Guest 2 of 2               21.38",
        "    1/2 of 2 x Burger",
        "    1 x Cola",
        "    1 x Satay",
        "-" * 32,
        "This is not a receipt.",
    ]


def test_bill_with_no_printer_for_it_is_refused(stocked, tablet, staff, printer):
    send(tablet, "burger")
    answer = staff.http.post("/v1/bills/1/print", json={})
    assert answer.status_code == 422
    assert "no printer is set up to print bills" in answer.text
    assert ["KITCHEN #1" in slip for slip in printed(stocked, printer)] == [True]
