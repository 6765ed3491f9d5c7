"""Menus with every field, and with text that a spreadsheet or a reader could take for more."""

import random
from dataclasses import replace
from datetime import date, timedelta

from edge.core.names import slug
from edge.menu.model.allergens import Allergen
from edge.menu.model.diets import Diet
from edge.menu.model.edits.dishes import sized_name
from edge.menu.model.menu import (
    Category,
    CategoryRole,
    Choice,
    Item,
    Menu,
    OptionGroup,
    Translation,
)

WORDS = (
    *("Total", "Grand total", "None", "null", "n/a", "-", "0", "007", "1E5", "Name", "Price"),
    *("=1+1", "+ Bacon", "@home", "'Nduja", "'12", '="x"', '12" "deep"', "a;=b", "Salt; pepper"),
    *("Salt, pepper", "Salt", "pepper", "a\\;b", "back\\", "Sauce #2", "#1", "Fish and Chips"),
    *("This or that", "A + B", "A | B", "Food > Wraps", "2 x Wings", "<b>&amp;", "{name}", "%s"),
    *("Crème brûlée", "寿司", "فلافل", "🌶", "* Prices include VAT", "Market price", "Large"),
)
SIZES = ("Regular", "Large", '12"', "None", "1/2", "-", "=2")
LANGUAGES = ("de", "fr", "id", "no", "pt-BR", "zh-Hant")


class Dice(random.Random):
    def maybe(self, value):
        return self.choice([value, None])

    def some(self, of, most=3, least=0):
        return self.sample(list(of), self.randint(least, min(most, len(of))))

    def names(self, most, least=0):
        return list({slug(word): word for word in self.some(WORDS, most, least)}.values())

    def id_for(self, name):
        """As a till gave it, or as the name gave it, maybe before it was changed."""
        number = self.randrange(10**9)
        return self.choice([f"00{number}", f"SKU/{number}", f"{slug(name)}-{number}"])

    def price(self):
        return self.choice([0, 1, 1250, 1000, 1_000_000, self.randrange(5000)])

    def prose(self):
        return self.maybe(self.choice([" ", "\n", "\n\n", ";  "]).join(self.some(WORDS, 3, 1)))

    def allergens(self):
        return self.maybe(tuple(sorted(self.some(Allergen))))

    def translations(self, described=False):
        found = (
            Translation(tag, self.maybe(self.choice(WORDS)), self.prose() if described else None)
            for tag in sorted(self.some(LANGUAGES, 2))
        )
        return tuple(t for t in found if t.name or t.description)

    def group(self, name):
        choices = tuple(
            Choice(self.id_for(n), n, self.price(), self.allergens(), self.translations())
            for n in self.names(4, 1)
        )
        least = self.randint(0, len(choices))
        most = self.randint(max(least, 1), 5)
        return OptionGroup(self.id_for(name), name, least, most, choices, self.translations())

    def item(self, name, groups, photos):
        return Item(
            *(self.id_for(name), name, self.price(), self.maybe(self.price())),
            description=self.prose(),
            photo=self.maybe(self.choice(photos)),
            translations=self.translations(described=True),
            allergens=self.allergens(),
            options=tuple(self.some(groups)),
            kcal=self.choice([None, 0, 540, 1200]),
            diets=tuple(sorted(self.some(Diet))),
            last_day=self.maybe(date(2030, 1, 1) + timedelta(self.randrange(400))),
        )

    def dish(self, name, *shared):
        if not (sizes := self.choice([[], [], self.some(SIZES, 3, 1)])):
            return [self.item(name, *shared)]
        named = {sized_name(name, size): size for size in sizes}
        return [replace(self.item(n, *shared), size=s, size_of=name) for n, s in named.items()]

    def menu(self, photos):
        groups = [self.group(name) for name in self.choices(self.names(4, 1), k=4)]
        dishes = [self.dish(name, groups, photos) for name in self.names(8)]
        parts = [*(item.id for dish in dishes[1:] for item in dish), "long-gone"]
        for dish in dishes[:1]:
            meal = tuple(tuple(self.some(parts, 3, 1)) for _ in range(self.randint(0, 3)))
            dish[0] = replace(dish[0], parts=meal)
        names = self.names(4, least=bool(dishes))
        homes = [self.some(names, 2, 1) for _ in dishes]
        categories = []
        for name in names:
            own = tuple(
                i for dish, at in zip(dishes, homes, strict=True) if name in at for i in dish
            )
            role = self.maybe(self.choice(list(CategoryRole)))
            categories.append(Category(slug(name), name, own, self.translations(), role))
        return Menu(0, tuple(categories))
