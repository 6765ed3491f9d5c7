"""POSOutput as tills might write it. Every message here is invented."""

import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.core import limits
from edge.lanes.model.lines import sold_lines
from edge.tills.model.events import OrderEvent, Stage
from tests.tills.steps import BURGER, COLA, FRIES, car, read, whole

MESSAGES = whole(car(7, BURGER, FRIES, COLA._replace(name="Café crème"), began=1_800_000_000))


def message(main="", total=0, tax=0, more="", state="InProgress", prolog=""):
    return (
        f'{prolog}<POSOutput terminal="02"><Order number="007" state="{state}" order_time="9">'
        f"<MainOrder><ProductDetail>{main}</ProductDetail></MainOrder>{more}"
        f'<Taxes><Tax value="{tax}"/></Taxes><Total value="{total}"/></Order></POSOutput>'
    )


def product(name="WRAP", price=800, qty=1, inside="", tag="Product", more=""):
    amounts = f'price="{price}" qty="{qty}" extended_price="{price * qty}"'
    return f'<{tag} name="{name}   " long_name="" plu="5" {amounts} {more}>{inside}</{tag}>'


def event(*parts, **more):
    (heard,) = read(message(*parts, **more).encode())
    return heard


def shown(heard):
    return [(line.name, line.quantity, line.amount, line.options) for line in heard.shown]


def revenue(heard):
    return sum(line.price * line.quantity for line in sold_lines(heard.sold))


def codes(heard):
    return [each.stage if isinstance(each, OrderEvent) else each.notice.code for each in heard]


def test_a_meal_is_one_line_with_its_parts_and_their_qualifiers():
    parts = product("WRAP", 0, inside='<Qualifier name="NO MAYO "/>') + product("LG COLA", 40)
    heard = event(product("WRAP MEAL", 900, inside=parts, tag="ValueMeal"), 1015, 75)
    assert shown(heard) == [("WRAP MEAL", 1, 940, ("WRAP", "NO MAYO", "LG COLA"))]
    assert (heard.terminal, heard.number, heard.tax, heard.total) == ("2", "7", 75, 1015)


@pytest.mark.parametrize(("stated", "tax"), [(800, 60), (900, 60), (800, 0)])
def test_a_priced_qualifier_counts_once_whether_its_product_includes_it_or_not(stated, tax):
    bacon = '<Qualifier name="BACON" price="50" qty="2"/>'
    heard = event(product(price=stated, inside=bacon), 900 + tax, tax)
    assert shown(heard) == [("WRAP", 1, 900, ("2 x BACON",))]


@pytest.mark.parametrize("stated", [800, 500])
@pytest.mark.parametrize("discount", ['value="300"', 'price="-300"'])
def test_a_discount_comes_off_once_and_off_its_own_line(stated, discount):
    wrap = product(price=stated, inside=f'<Discount name="COUPON" {discount}/>')
    heard = event(wrap + product("COLA", 400), 950, 50)
    assert [line.price for line in sold_lines(heard.sold)] == [500, 400]
    assert sum(line.amount for line in heard.shown) == 900


@pytest.mark.parametrize("attribute", ["value", "unheard_of"])
def test_revenue_is_never_more_than_was_paid_before_tax(attribute):
    discount = f'<OrderDiscount name="STAFF" {attribute}="101"/>'
    assert revenue(event(product(qty=3), 2299 + 200, 200, discount)) == 2299


def test_tax_that_the_prices_include_stays_in_the_revenue_as_in_the_menu():
    assert revenue(event(product(), 800, 133, '<Subtotal value="800"/>')) == 800


def test_the_item_being_built_has_no_price_until_the_total_has_it():
    building = f"<ItemBuild><ProductDetail>{product('COLA', 400)}</ProductDetail></ItemBuild>"
    early, late = (event(product(), total, 0, building) for total in (800, 1200))
    assert (shown(early)[1], revenue(early)) == (("COLA", 1, None, ()), 800)
    assert (shown(late)[1], revenue(late)) == (("COLA", 1, 400, ()), 1200)


@pytest.mark.parametrize(
    "void",
    [
        product("COLA", 400, 0),
        product("COLA", 400, more='void="yes"'),
        product("COLA", 400) + product("COLA", 400, -1),
        product(qty=2) + product(qty=-2),
    ],
)
def test_a_voided_line_is_neither_shown_nor_sold(void):
    assert shown(event(product() + void, 800)) == [("WRAP", 1, 800, ())]


@pytest.mark.parametrize(
    ("written", "decimals", "total"),
    [
        ("1200", (0, 0), 1200),
        ("1250", (3, 3), 1250),
        ("99000", (2, 0), 990),
        ("19.99", (2, 2), 1999),
    ],
)
def test_amounts_are_in_the_currencys_minor_units(written, decimals, total):
    assert read(message(total=written).encode(), decimals=decimals)[0].total == total


@pytest.mark.parametrize(
    ("declared", "used", "mark", "name"),
    [
        ("", "utf-8", codecs.BOM_UTF8, "Käse"),
        ("", "cp1252", b"", "Käse"),
        ("ISO-8859-2", "iso-8859-2", b"", "Żurek"),
        ("Shift_JIS", "shift_jis", b"", "寿司"),
        ("utf-16", "utf-16-le", codecs.BOM_UTF16_LE, "寿司"),
        ("utf-16", "utf-16-be", codecs.BOM_UTF16_BE, "寿司"),
        ("utf-16", "utf-8", b"", "寿司"),
        ("zlib", "utf-8", b"", "MAC & CHEESE"),
    ],
)
def test_a_name_survives_its_encoding(declared, used, mark, name):
    prolog = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    sent = mark + message(product(name + "\0"), 800, prolog=prolog).encode(used)
    assert [heard.shown[0].name for heard in read(sent * 2)] == [name, name]


def test_no_entity_is_fetched_or_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    laughs = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 9}">' for n in range(12))
    entities = f'<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY a0 "ha">{laughs}'
    doctype = f'<!DOCTYPE POSOutput SYSTEM "{secret.as_uri()}" [{entities}]>'
    heard = event(product("&file;&a12;&amp;&#233;"), 800, prolog=doctype)
    assert heard.shown[0].name == "&file;&a12;&é"


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (MESSAGES[1][:200], "message_cut_short"),
        (MESSAGES[1][200:], "message_cut_short"),
        (MESSAGES[1].replace(b"</Order>", b""), "message_xml"),
        (b"<POSOutput></POSOutput>", "message_no_order"),
        (message(total="lots").encode(), "message_number"),
        (message(total="9" * 14).encode(), "message_number"),
        (message(product() * (limits.RECORD_LINES + 1)).encode(), "message_lines"),
        (message(" " * limits.FEED_MESSAGE_BYTES).encode(), "message_too_large"),
        (b"GET / HTTP/1.1\r\n" * 600, "not_pos_output"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_is_named_and_the_next_is_read(bad, code):
    assert codes(read(bad, MESSAGES[-1])) == [code, Stage.FINISHED]


def test_an_endless_message_is_dropped_as_it_comes():
    endless = [b"<POSOutput >", *[b"<a>" * 5000] * 200]
    assert codes(read(*endless, MESSAGES[-1])) == ["message_too_large", Stage.FINISHED]


@settings(max_examples=30)
@given(st.lists(st.binary(max_size=12), min_size=5, max_size=5), st.integers(1, 700))
def test_messages_are_the_same_however_they_are_split_joined_and_separated(separators, size):
    stream = b"".join(map(bytes.__add__, separators, MESSAGES))
    pieces = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert read(*pieces) == [read(each)[0] for each in MESSAGES]


@settings(max_examples=80)
@given(st.integers(0, len(MESSAGES[3])), st.integers(0, 30), st.binary(max_size=6))
def test_a_spoilt_message_costs_no_other(start, length, junk):
    spoilt = MESSAGES[3][:start] + junk + MESSAGES[3][start + length :]
    first, *_, last = read(MESSAGES[0], spoilt, MESSAGES[-1])
    assert [first, last] == read(MESSAGES[0], MESSAGES[-1])
