"""A stand-in for Square, written from its OpenAPI document."""

from datetime import datetime

from edge.importing.links.model import Credentials, Vendor
from tests.importing.links.shop import CUSTOMER, ZONE
from tests.importing.links.stand_in import SECRET, StandIn, as_csv

HERE = "LQUAY0000001"


def money(amount):
    return {"amount": amount, "currency": "GBP"}


def written(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S}.000Z"


def error(status, category, code):
    return status, {"errors": [{"category": category, "code": code}]}, {}


class Square(StandIn):
    vendor, location, page_size = Vendor.SQUARE, "", 40
    credentials = Credentials("a-refresh-token", "app", SECRET)

    def __init__(self, shop):
        super().__init__(shop)
        self.locations = [{"id": HERE, "name": "Quay", "status": "ACTIVE", "currency": "GBP"}]
        self.more_orders, self.more_objects, self.answers = [], [], []

    def answer(self, call):
        if call.path == "/oauth2/token":
            wanted = {"client_secret": SECRET, "grant_type": "refresh_token"}
            if wanted.items() <= call.body.items():
                return 200, {"access_token": self.new_token(), "token_type": "bearer"}, {}
        if not call.is_signed_in:
            return error(401, "AUTHENTICATION_ERROR", "ACCESS_TOKEN_EXPIRED")
        body = {
            ("GET", "/v2/locations"): lambda call: {"locations": self.locations},
            ("POST", "/v2/orders/search"): self._search,
            ("GET", "/v2/catalog/list"): self._list,
            ("POST", "/v2/catalog/search"): self._latest,
        }[call.method, call.path](call)
        self.answers.append((call, body))
        return 200, body, {}

    def _search(self, call):
        query = call.body["query"]
        assert query["sort"] == {"sort_field": "UPDATED_AT", "sort_order": "ASC"}
        since = datetime.fromisoformat(
            query["filter"]["date_time_filter"]["updated_at"]["start_at"]
        )
        found = [
            order
            for order in sorted([*self.orders(), *self.more_orders], key=lambda o: o["updated_at"])
            if order["location_id"] in call.body["location_ids"]
            if datetime.fromisoformat(order["updated_at"]) >= since
        ]
        size = 0 if call.trouble == "empty page" else min(self.page_size, call.body["limit"])
        return self._page("orders", found, call.body.get("cursor"), size)

    def _list(self, call):
        wanted = (
            each for each in self._objects() if each["type"] in call.query["types"].split(",")
        )
        return self._page("objects", list(wanted), call.query.get("cursor"), 4)

    def _latest(self, call):
        seconds = hash(repr(list(self._objects()))) % 10**9
        return {"latest_time": written(datetime.fromtimestamp(seconds))}

    def _page(self, name, found, cursor, size):
        start = int(cursor.partition("/")[0]) if cursor else 0
        page = {name: found[start : start + size]} if found[start : start + size] else {}
        return page | (
            {"cursor": f"{start + size}/{len(self.calls)}"} if found[start + size :] else {}
        )

    def orders(self):
        return list(self._orders())

    def _orders(self):
        for sale in self.shop.sales:
            state = "OPEN" if sale.is_open else "CANCELED" if sale.is_void else "COMPLETED"
            lines = [self._line(n, n.quantity, n.net) for n in sale.lines if not n.is_void]
            yield self.order(sale.id, sale.at, sale.changed_at, state) | {
                "line_items": [line | {"note": f"For {CUSTOMER}"} for line in lines],
                "taxes": [{"uid": "t", "type": "ADDITIVE"}],
            }
            for refund in sale.refunds:
                line = self._line(refund.line, refund.quantity, refund.net)
                returned = {"source_order_id": sale.id, "return_line_items": [line]}
                yield self.order(refund.id, refund.at, refund.at) | {"returns": [returned]}

    def order(self, id, at, changed_at=None, state="COMPLETED"):
        about = {"id": id, "location_id": HERE, "state": state, "ticket_name": CUSTOMER}
        times = {"created_at": written(at), "updated_at": written(changed_at or at)}
        return about | times | ({} if state == "OPEN" else {"closed_at": written(at)})

    def _line(self, line, quantity, net):
        return {
            "name": line.dish.name,
            "variation_name": line.dish.size,
            "catalog_object_id": line.dish.key,
            "item_type": "ITEM",
            "quantity": str(quantity),
            "applied_taxes": [{"tax_uid": "t", "applied_money": money(line.tax)}],
            "total_discount_money": money(line.discount),
            "total_tax_money": money(line.tax),
            "total_money": money(net + line.tax),
        }

    def _objects(self):
        dishes = self.shop.dishes
        for name in dict.fromkeys(dish.category for dish in dishes):
            yield {"type": "CATEGORY", "id": name.upper(), "category_data": {"name": name}}
        for group in {group.name: group for dish in dishes for group in dish.options}.values():
            yield self._modifier_list(group)
        for name, dish in {dish.name: dish for dish in dishes}.items():
            unset = {"min_selected_modifiers": -1, "max_selected_modifiers": -1}
            data = {
                "name": name,
                "product_type": "FOOD_AND_BEV",
                "categories": [{"id": dish.category.upper()}],
                "modifier_list_info": [
                    {"modifier_list_id": g.name.upper(), **unset} for g in dish.options
                ],
                "variations": [self._variation(size) for size in dishes if size.name == name],
            }
            yield {"type": "ITEM", "id": f"ITEM{dish.key}", "item_data": data}
        yield from self.more_objects

    def _variation(self, dish):
        here = {"location_id": HERE, "sold_out": dish.is_sold_out, "price_money": money(dish.price)}
        data = {
            "name": dish.size,
            "sku": dish.sku or None,
            "pricing_type": "FIXED_PRICING",
            "price_money": money(dish.price + 100),
            "location_overrides": [{"location_id": "LOTHER", "sold_out": True}, here],
        }
        return {"type": "ITEM_VARIATION", "id": dish.key, "item_variation_data": data}

    def _modifier_list(self, group):
        def modifier(name, price):
            here = {"location_id": HERE, "sold_out": name in group.sold_out}
            data = {"name": name, "price_money": money(price), "location_overrides": [here]}
            return {"type": "MODIFIER", "id": name.upper(), "modifier_data": data}

        data = {
            "name": group.name,
            "min_selected_modifiers": group.least,
            "max_selected_modifiers": group.most,
            "modifiers": [modifier(*choice) for choice in group.choices.items()],
        }
        return {"type": "MODIFIER_LIST", "id": group.name.upper(), "modifier_list_data": data}

    def export(self):
        """Its report of item details, newest first."""

        def row(id, at, line, quantity, net, event):
            local, dish = at.astimezone(ZONE), line.dish
            sums = (net + line.discount, -line.discount, net, line.tax)
            return (
                *(f"{local:%Y-%m-%d}", f"{local:%H:%M:%S}", "London", dish.category, dish.name),
                *(f"{quantity}.0", dish.size, dish.sku),
                *(f"{'-' * (n < 0)}£{abs(n) / 100:.2f}" for n in sums),
                *(id, event, CUSTOMER, dish.key),
            )

        sales = self.shop.sales
        rows = [row(s.id, s.at, n, n.quantity, n.net, "Payment") for s in sales for n in s.sold]
        refunds = (refund for sale in sales for refund in sale.refunds)
        rows += [row(r.id, r.at, r.line, -r.quantity, -r.net, "Refund") for r in refunds]
        return as_csv(
            "Date,Time,Time Zone,Category,Item,Qty,Price Point Name,SKU,Gross Sales,Discounts,"
            "Net Sales,Tax,Transaction ID,Event Type,Customer Name,Token",
            sorted(rows, key=lambda cells: cells[:2], reverse=True),
        )
