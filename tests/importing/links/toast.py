"""A stand-in for Toast, written from its developer guide and its API reference."""

import re
import uuid
from datetime import datetime, timedelta

from edge.importing.links.model import Credentials, Vendor
from tests.importing.links.shop import CUSTOMER, ZONE
from tests.importing.links.stand_in import SECRET, StandIn, as_csv


def guid(name):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def written(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S}.250+0000"


def read(text):
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}[+-]\d{4}", text)
    return datetime.fromisoformat(text)


class Toast(StandIn):
    vendor, location = Vendor.TOAST, guid("the restaurant")
    credentials = Credentials("", "app", SECRET)

    def __init__(self, shop):
        super().__init__(shop)
        self.more_orders, self.change_menus = [], lambda menus: None

    def answer(self, call):
        if call.path == "/authentication/v1/authentication/login":
            wanted = {"clientSecret": SECRET, "userAccessType": "TOAST_MACHINE_CLIENT"}
            if wanted.items() <= call.body.items():
                token = {"tokenType": "Bearer", "expiresIn": 86400, "accessToken": self.new_token()}
                return 200, {"token": token, "status": "SUCCESS"}, {}
        if not call.is_signed_in:
            return 401, {"status": 401, "message": "Unauthorized"}, {}
        if call.headers["Toast-Restaurant-External-ID"] != self.location or call.method != "GET":
            return 403, {"status": 403, "message": "Forbidden"}, {}
        if call.path == "/orders/v2/ordersBulk":
            return self._bulk(call)
        menus = self._menus()
        return {
            "/menus/v2/menus": (200, menus, {}),
            "/menus/v2/metadata": (200, {"lastUpdated": menus["lastUpdated"]}, {}),
            "/stock/v1/inventory": (200, list(self._stock()), {}),
        }[call.path]

    def _bulk(self, call):
        start, end = read(call.query["startDate"]), read(call.query["endDate"])
        size, page = int(call.query["pageSize"]), int(call.query["page"])
        if size > 100 or page < 1 or not timedelta() < end - start <= timedelta(days=31):
            return 400, {"status": 400, "message": "Bad request"}, {}
        orders = [*self.orders(), *self.more_orders]
        found = [order for order in orders if start <= read(order["modifiedDate"]) < end]
        found.sort(key=lambda order: order["guid"])
        pages = [found[first : first + size] for first in range(0, len(found), size)]
        pages.insert(1, [])  # as if all the orders of a page had been filtered out
        link = f'<{self.url}/elsewhere?page={page + 1}>; rel="next"' * (page < len(pages))
        orders = pages[page - 1] if page <= len(pages) else []
        return 200, orders, {"link": link} if link and found[size:] else {}

    def orders(self):
        return list(map(self.order, self.shop.sales))

    def order(self, sale):
        check = {
            "guid": guid(f"check {sale.id}"),
            "paymentStatus": "OPEN" if sale.is_open else "CLOSED",
            "voided": sale.is_void,
            "deleted": False,
            "tabName": CUSTOMER,
            "customer": {"firstName": CUSTOMER, "phone": "5550100"},
            "selections": [self._selection(sale, line) for line in sale.lines],
            "payments": [{"last4Digits": "4417", "refund": self._refund(r)} for r in sale.refunds],
        }
        return {
            "guid": guid(sale.id),
            "displayNumber": str(sale.number),
            "openedDate": written(sale.at),
            "modifiedDate": written(sale.changed_at),
            "closedDate": None if sale.is_open else written(sale.at),
            "voided": sale.is_void,
            "deleted": False,
            "checks": [check],
        }

    def _selection(self, sale, line):
        refund = next((refund for refund in sale.refunds if refund.line is line), None)
        return {
            "item": {"guid": guid(line.dish.key), "entityType": "MenuItem"},
            "displayName": line.dish.name,
            "selectionType": "NONE",
            "quantity": float(line.quantity),
            "preDiscountPrice": (line.net + line.discount) / 100,
            "price": line.net / 100,
            "tax": line.tax / 100,
            "taxInclusion": "NOT_INCLUDED",
            "voided": line.is_void,
            "deferred": False,
            "modifiers": [{"selectionType": "SPECIAL_REQUEST", "displayName": f"For {CUSTOMER}"}],
            "refundDetails": refund and self._refund(refund) | {"refundDate": None},
        }

    def _refund(self, refund):
        when = {"refundDate": written(refund.at), "refundTransaction": {"guid": guid(refund.id)}}
        return {"refundAmount": refund.net / 100, "taxRefundAmount": 0.21} | when

    def _menus(self):
        dishes = self.shop.dishes
        groups = list({group.name: group for dish in dishes for group in dish.options}.values())
        options = [choice for group in groups for choice in group.choices.items()]

        def item(name, price, key, **more):
            pricing = {"price": price / 100, "pricingStrategy": "BASE_PRICE", "pricingRules": None}
            return {"guid": guid(key), "name": name, "visibility": ["POS"], **pricing, **more}

        def of_a_dish(dish):
            references = [groups.index(group) for group in dish.options]
            about = {"sku": dish.sku, "description": "", "modifierGroupReferences": references}
            return item(dish.name, dish.price, dish.key, **about)

        def of_a_group(group):
            return {
                "guid": guid(group.name),
                "name": group.name,
                "minSelections": group.least,
                "maxSelections": group.most or None,
                "modifierOptionReferences": list(map(options.index, group.choices.items())),
            }

        sections = [
            {"name": name, "menuItems": [of_a_dish(d) for d in dishes if d.category == name]}
            for name in dict.fromkeys(dish.category for dish in dishes)
        ]
        menus = {
            "menus": [{"name": "All day", "menuGroups": sections}],
            "modifierGroupReferences": dict(enumerate(map(of_a_group, groups))),
            "modifierOptionReferences": {n: item(*own, own[0]) for n, own in enumerate(options)},
        }
        self.change_menus(menus)
        return menus | {"lastUpdated": written(datetime.fromtimestamp(hash(repr(menus)) % 10**9))}

    def _stock(self):
        for dish in self.shop.dishes:
            status = "OUT_OF_STOCK" if dish.is_sold_out else "QUANTITY"
            yield {"guid": guid(dish.key), "status": status, "quantity": None}
            for name in (name for group in dish.options for name in group.sold_out):
                yield {"guid": guid(name), "status": "OUT_OF_STOCK"}

    def export(self):
        """Its report of item selections, which has times to the minute, and no refunds."""
        rows = (
            (
                *(sale.number, f"{sale.at.astimezone(ZONE):%-m/%-d/%Y %-H:%M}", line.dish.sku),
                *(line.dish.name, line.dish.category),
                *(n / 100 for n in (line.net + line.discount, line.discount, line.net)),
                *(line.quantity, line.tax / 100, line.is_void or sale.is_void, CUSTOMER),
            )
            for sale in self.shop.sales
            if not sale.is_open
            for line in sale.lines
        )
        return as_csv(
            "Order #,Order Date,SKU,Menu Item,Menu Group,Gross Price,Discount,Net Price,Qty,Tax,"
            "Void?,Tab Name",
            rows,
        )
