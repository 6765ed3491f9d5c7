import pytest

from edge.core.names import without_size


@pytest.mark.parametrize(
    "names",
    [
        "Fries|Fries (Large)|Small fries|Fries - L|FRIES X-Large|Fries Lrg",
        "6 Chicken Nuggets|Chicken Nuggets x9|Chicken Nuggets (20)|12 ct Chicken Nuggets",
        "Cola 330ml|Cola Can|Bottle Cola|Cola 1.5 ltr|Cola 32 fl oz",
        'Pizza 12in|Pizza 9"|Half Pizza',
        "Tall Latte|Grande Latte",
    ],
)
def test_sizes_of_one_thing_are_known_by_name(names):
    assert len(set(map(without_size, names.split("|")))) == 1


def test_different_things_stay_apart():
    names = "Meal 1|Meal 2|Small|Large|Fries|Chilli Fries|Double Smash|Smash|Cola|Diet Cola|6|9"
    assert len(set(map(without_size, names.split("|")))) == 12
