"""What tables and staff do, for the kitchen's tests."""

from itertools import count

from tests.support import eventually, line

_ids = count(1)


def send(tablet, *lines, kind="order", session="party", **more):
    lines = [line(each) if isinstance(each, str) else each for each in lines]
    body = {"id": str(next(_ids)), "kind": kind, "session": session, "lines": lines} | more
    assert tablet.call("POST", "/v1/tickets", body)["status"] == "stored"
    return body


def the_bill(staff):
    (bill,) = staff.get("/v1/bills")["bills"]
    return bill


def waive(staff, item, how="void", reason="Changed their mind"):
    bill = the_bill(staff)
    id = next(each["id"] for each in bill["lines"] if each["item"] == item)
    staff.call("POST", f"/v1/bills/{bill['id']}/lines/{id}/{how}", {"reason": reason})


def state_of(staff, printer):
    return next(p for p in staff.get("/v1/printers")["printers"] if p["id"] == printer.id)


def wait_for_trouble(staff, printer, *troubles):
    eventually(lambda: state_of(staff, printer)["trouble"] in troubles)


def printed(office, printer):
    """Its tickets, once every queue is empty."""
    sql = f"SELECT 1 FROM print_jobs WHERE done_at IS NULL AND printer = {printer.id}"
    eventually(lambda: not office.rows(sql))
    return printer.tickets
