"""Menus in which dishes have sizes."""

from itertools import groupby

from hypothesis import strategies as st

from edge.menu.model.menu import Category, Item, Menu


def menu_of(*categories):
    """Each category is a list that gives how many sizes each of its dishes has."""

    def category(name, widths):
        dishes = ((f"{name}d{n}", width) for n, width in enumerate(widths))
        sizes = ((dish, f"{dish}-{size}") for dish, width in dishes for size in range(width))
        return Category(name, name, tuple(Item(id, id, 100, size_of=dish) for dish, id in sizes))

    return Menu(1, tuple(category(f"c{n}", widths) for n, widths in enumerate(categories)))


@st.composite
def ranked_menus(draw):
    """A menu whose owner lists sizes anywhere in their category, and any ranking of it."""
    widths = st.lists(st.sampled_from([1, 1, 2, 3]), max_size=7)
    tidy = menu_of(*draw(st.lists(widths, min_size=1, max_size=3)))
    mixed = (Category(c.id, c.id, tuple(draw(st.permutations(c.items)))) for c in tidy.categories)
    menu = Menu(1, tuple(mixed))
    return menu, [n for s in menu.spans for n in draw(st.permutations(range(s.start, s.stop)))]


def are_together(menu, ranking):
    dishes = [menu.items[menu.listings[index].item].size_of for index in ranking]
    return len(list(groupby(dishes))) == len(set(dishes))
