"""Taking in finished orders whose lines are as the till named them.

A line that matches nothing keeps its money, under an id that stands in for the dish. That id is
remembered with the till's name, so that an import gives it to the same name in the till's export.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec
from msgspec import structs

from edge.core import limits
from edge.core.names import order_number, slug
from edge.lanes import sql
from edge.lanes.model.lines import Label, TillLine
from edge.lanes.model.matching import Matcher
from edge.menu.model.menu import Item
from edge.menu.sql import menus
from edge.sales.model.records import stand_in_id
from edge.sales.model.uploads import OrderLine, OrderUpload, Result, Status, Upload
from edge.sales.order_intake import OrderIntake
from edge.sales.sql import sales


class _MatchedUpload(OrderUpload, frozen=True, kw_only=True):
    sent: OrderUpload

    @property
    def as_sent(self) -> Upload:
        return self.sent


@dataclass
class TillIntake(OrderIntake):
    matcher: Matcher = field(kw_only=True)
    _seen: list[sql.Sighting] = field(default_factory=list, init=False)
    _origins: list[sql.Origin] = field(default_factory=list, init=False)

    def take(self, record: msgspec.Raw) -> Result:
        self._seen, self._origins = [], []
        before = sales.last_serial(self.tx, "order")
        result = super().take(record)
        if self._seen and result.status is not Status.REJECTED:
            is_new = result.status is Status.STORED
            sql.note(self.tx, self._seen if is_new else [replace(s, sold=0) for s in self._seen])
        if self._origins and result.id:
            sql.note_origins(self.tx, order_number(result.id), before, self._origins)
        return result

    def read(self, record: msgspec.Raw) -> OrderUpload:
        sent = super().read(record)
        items = self.matcher.menu.items
        if all(line.item in items and not (line.name or line.plu) for line in sent.lines):
            return sent
        lines = tuple(self._matched(place, line, sent) for place, line in enumerate(sent.lines, 1))
        return _MatchedUpload(**structs.asdict(structs.replace(sent, lines=lines)), sent=sent)

    def _matched(self, place: int, sold: OrderLine, order: OrderUpload) -> OrderLine:
        is_id = sold.item != (sold.name or sold.plu or "")[: limits.ID_LENGTH]
        if is_id and menus.last_price(self.tx, sold.item) is not None:
            return sold  # though it may have left the menu since
        line = TillLine(sold.item if is_id else None, sold.plu, sold.name)
        if not any(line.label):
            return sold
        self._origins.append(sql.Origin(place, id := self._id(line, sold, order), line.label))
        return structs.replace(sold, item=id)

    def _id(self, line: TillLine, sold: OrderLine, order: OrderUpload) -> str:
        label = line.label
        seen = sql.Sighting(label, sold.price, self.clocks.now)
        if item := self.matcher.match(line).item:
            if label.name and slug(label.name) != slug(self.matcher.menu.name_of(item)):
                self._seen.append(seen)  # the till's export may have this name, and no PLU
            return item
        if sold.name or sold.plu:
            id = self._stand_in(label, sold.price)
        else:  # it may be the name of something that an export has brought
            id = self._off_the_menu.get(slug(sold.item), sold.item)
        portions = 0 if order.revision or order.abandoned else sold.quantity
        self._seen.append(replace(seen, sold=portions, stored_as=id))
        return id

    def _stand_in(self, label: Label, price: int | None) -> str:
        name = label.name or label.plu
        if menus.last_price(self.tx, stand_in_id(name)) is not None:
            return stand_in_id(name)
        if (id := self._off_the_menu.get(key := slug(name))) is None:
            id = self._off_the_menu[key] = stand_in_id(name)
            menus.remember(self.tx, [Item(id, name, price or 0)])
        return id

    @cached_property
    def _off_the_menu(self) -> dict[str, str]:
        return sql.off_the_menu(self.tx, self.matcher.menu)
