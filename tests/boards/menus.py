"""Invented menus of any length, with what makes a board hard to lay out."""

import io
from dataclasses import replace
from itertools import cycle, islice, product

from PIL import Image

from edge.core.names import slug
from edge.menu import pictures
from edge.menu.model.diets import Diet
from edge.menu.model.menu import Category, Item
from edge.menu.sql import menus, photos

_KINDS = [
    *("Burger", "Wrap", "Salad", "Soup", "Flatbread", "Noodle Bowl", "Skewer", "Pie", "Curry"),
    *("Toastie", "Taco", "Rice Bowl", "Dumpling", "Omelette", "Pancake", "Bagel", "Stew"),
]
_STYLES = ["Classic", "Smoked", "Spicy", "Slow-Roasted Garlic and Rosemary", "Crispy"]
_FILLINGS = ["Chicken", "Halloumi", "Beef", "Wild Mushroom", "Prawn", "Tofu", "Lamb"]
_DRINKS = ["Cola", "Cloudy Lemonade", "Iced Tea", "Strawberry Milkshake", "Latte", "Mocha"]
_SIZES = "Small", "Medium", "Large"
_LENGTHS = 4, 9, 3, 14, 6, 27, 5, 11

ODD_NAMES = [
    "Donaudampfschifffahrtsgesellschaftskapitänsschnitzel" * 2,
    " ".join(["A very long name for a dish"] * 7),
    "شاورما دجاج مع الثوم والمخلل (2)",
    "פלאפל בפיתה עם טחינה",
    "Котлета по-киевски",
    "特製醤油ラーメン大盛りチャーシュー付き",
    "<img src=x onerror=alert(1)>",
]


def sized(name, price, sizes=_SIZES):
    return [
        Item(slug(f"{name} {size}"), f"{name} ({size})", price + 60 * n, size=size, size_of=name)
        for n, size in enumerate(sizes)
    ]


def invented(count):
    """Exactly that many items: dishes with calories and diet marks, a meal, and sized drinks."""
    drinks = [i for name in _DRINKS[: count // 12 + 1] for i in sized(name, 190)]
    left, categories = count - len(drinks) - 1, []
    for number, (kind, length) in enumerate(zip(cycle(_KINDS), cycle(_LENGTHS))):
        if not left:
            break
        kind += f" {number // len(_KINDS) + 1}" * (number >= len(_KINDS))
        names = islice(cycle(product(_FILLINGS, _STYLES)), number, number + min(length, left))
        items = [_dish(f"{style} {filling} {kind}", n) for n, (filling, style) in enumerate(names)]
        categories.append(Category(slug(kind), f"{kind}s", tuple(items)))
        left -= len(items)
    parts = (categories[0].items[0].id,), tuple(item.id for item in drinks)
    meal = Item("meal-deal", "Meal Deal", 1190, parts=parts)
    meals = Category("meals", "Meals", (meal,))
    return (*categories, meals, Category("drinks", "Drinks", tuple(drinks)))


def odd():
    """With prices in the millions."""
    items = [Item(f"odd-{n}", name, 125_000_000 + n) for n, name in enumerate(ODD_NAMES)]
    pizzas = sized("Pizza", 98_000_000, [f"{inches} inch" for inches in range(8, 20, 2)])
    return Category("odd", ODD_NAMES[0], tuple(items)), Category("pizza", "Pizza", tuple(pizzas))


def publish(db, categories, photographed=0):
    """With a photo of every so many items."""
    Image.new("RGB", (64, 48), "peru").save(data := io.BytesIO(), "JPEG")
    photo = pictures.prepared(data.getvalue())

    def pictured(items):
        chosen = items[::photographed] if photographed else ()
        return tuple(replace(item, photo=photo.id) if item in chosen else item for item in items)

    with db.write() as tx:
        photos.put(tx, *photo)
        menus.publish(tx, tuple(replace(c, items=pictured(c.items)) for c in categories))


def _dish(name, number):
    is_meatless = any(word in name for word in ("Halloumi", "Mushroom", "Tofu"))
    return Item(
        slug(name),
        name,
        495 + 150 * (number % 7),
        description="With pickled onion, leaves and our own sauce" if number % 2 else None,
        kcal=380 + 70 * (number % 9),
        diets=(Diet.GLUTEN_FREE, Diet.VEGETARIAN) if is_meatless else (),
    )
