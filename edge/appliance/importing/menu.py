"""A menu file replaces the menu. Ids, history and rules carry over."""

from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from edge.appliance import timekeeping
from edge.errors import BadInput
from edge.experiments.arms import BoardExperiment, MenuExperiment
from edge.importers.catalogue import Catalogue
from edge.importers.menu_file import MenuFile, read_menu
from edge.importers.options import NO_OPTIONS, Options
from edge.restaurant import heirs
from edge.restaurant.menu import Menu
from edge.store import changes, house_rules, menus, periods, photos, restaurant
from edge.store.database import Store


@dataclass(frozen=True)
class MenuImport:
    file: MenuFile
    before: Menu
    after: Menu

    @property
    def change(self) -> str:
        before, after = self.before.items, self.after.items
        kept = {
            new: before[old] for old in before if (new := self.file.new_ids.get(old, old)) in after
        }
        repriced = sum(after[id].price != item.price for id, item in kept.items())
        added, retired = len(after) - len(kept), len(before) - len(kept)
        return f"{added:,} new, {retired:,} taken off, {repriced:,} at a new price"


def catalogue(db: Database) -> Catalogue:
    return Catalogue(menus.current(db), menus.known_items(db) | menus.last_listings(db))


def import_menu(
    store: Store, path: Path, options: Options = NO_OPTIONS, *, who: str, dry_run: bool = False
) -> MenuImport:
    with store.read() as db:
        currency, known = restaurant.settings(db).currency, catalogue(db)
    file = read_menu(path, currency, known, options)
    with store.write(dry_run=dry_run) as db:
        if file.categories == (before := menus.current(db)).categories:
            return MenuImport(file, before, before)
        menus.publish(db, file.categories)
        report = MenuImport(file, before, after := menus.current(db))
        _require_costs(db, path, after)
        if file.new_ids:
            menus.carry_over(db, file.new_ids)
        _pass_on_rules(db, report)
        for photo in file.photos.items():
            photos.put(db, *photo)
        photos.forget_unused(db)
        what = f"Imported the menu {printable_name(path)}: {report.change}."
        changes.log(db, timekeeping.corrected_now(db), who, what)
        return report


def printable_name(path: Path) -> str:
    return path.name.encode(errors="replace").decode()


def _pass_on_rules(db: Database, report: MenuImport) -> None:
    house, gone = house_rules.current(db), menus.retired_categories(db)
    passed = heirs.passed_on(house, report.before, report.after, report.file.new_ids, gone)
    house_rules.put(db, passed)
    inherited = [rules for id, rules in passed.categories.items() if id not in house.categories]
    for category in report.before.categories:
        if category.id in gone and house.categories.get(category.id) not in (None, *inherited):
            report.file.table.notes.append(f"{category.name} is gone, and its rules with it.")


def _require_costs(db: Database, path: Path, menu: Menu) -> None:
    tablets, board = periods.current(db, MenuExperiment), periods.current(db, BoardExperiment)
    if (tablets.experiment.needs_costs or board.experiment.needs_costs) and not menu.has_margins:
        raise BadInput(
            f"{path}: an experiment goes by margin, which needs a cost for at least "
            "half of the items; add the costs, or change its settings first"
        )
