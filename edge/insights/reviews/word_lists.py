"""English words whose role is known beforehand. The lists are model-written.

They sort topics and help to spot dishes. Sentiment uses none of them: it learns from ratings alone.
"""

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from edge.insights.reviews.text import NEGATIONS, stem
from edge.reviews.model import Kind


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_INFORMAL = """im ive id ill youre youll youve theyre weve thats theres whats hes shes lets just did
    does doing having got gets getting gave gives given giving goes going went came comes coming
    make makes making took takes taking said say says tell told know think thought want wanted wants
    need needs really quite pretty definitely absolutely totally simply actually especially
    extremely highly literally probably usually bit little lot lots way ur pls plz"""
FUNCTION_WORDS = (frozenset(ENGLISH_STOP_WORDS) - {"bill"}) | NEGATIONS | set(_INFORMAL.split())
# They are in reviews of everything, so they would make topics that are about nothing.
FILLER = _stems(
    """good great nice best better amazing awesome excellent fantastic wonderful superb super
    perfect fine ok okay decent average neutral bad worst worse poor terrible horrible awful
    pathetic disappointed disappointing disappointment delicious tasty yummy yum lovely incredible
    outstanding fabulous favorite favourite love loved like liked enjoy enjoyed recommend
    recommended try tried trying tasted food place restaurant location spot experience visit visited
    visiting time thing thank overall review rating star people guy day today eat eating ate ordered
    ordering serve served sure new different special item option kind look looked feel felt right
    free wow omg damn hand world seriously probably ask asked use used come far able let mr th st nd
    oh lol nom delish
    wise upto mark following signature carte ala sadly shame despite unfortunately"""
)
# Words for how a dish turned out, which are seldom part of its name.
QUALITIES = _stems(
    """flavour flavourful flavorful fresh freshly stale soggy bland salty oily greasy dry burnt raw
    uncooked undercooked overcooked cooked juicy tender crisp crispy crunchy creamy soft hard chewy
    tough hot cold warm spicy sweet rich smoky authentic homemade portion old"""
)
_OF_FOOD = _stems(
    """taste tasteless quantity quality piece menu dish cuisine meal starter appetizer entree main
    course dessert buffet veg vegetarian vegan snack extra pc"""
)
DISHES = _stems(
    """bagel baklava biryani bread brisket brownie bruschetta bun burger burrito cake calamari
    cannoli casserole ceviche cheeseburger cheesecake chip chop chowder cookie crepe croissant
    crumble cupcake curry dal dog donut dosa dumpling enchilada falafel fondue fries gelato gnocchi
    guacamole gyro hamburger hummus icecream idli kebab korma kulfi lasagna macaron meatball momo
    mousse muffin naan nachos noodle nugget omelette oyster paella pancake panini paratha pasta
    pastry pho pie pizza platter porridge pretzel pudding quesadilla quiche ramen ravioli rib rice
    risotto roll roti salad samosa sandwich sashimi sausage schnitzel scone shawarma slaw slider
    soup spaghetti steak stew sundae sushi taco tart tempura thali tikka tiramisu toast waffle wing
    wrap yogurt"""
)
INGREDIENTS = _stems(
    """almond apple avocado bacon banana bean beef butter caramel cheese chicken chilli chocolate
    coconut corn crab cream duck egg fish fruit garlic gravy ham honey lamb lemon lobster mango
    masala meat mushroom mussel mutton onion paneer pepper pork potato prawn salmon sauce seafood
    shrimp spinach strawberry tofu tomato truffle tuna turkey vanilla veal vegetable"""
)
BEVERAGES = _stems(
    """ale beer cappuccino chai champagne cider cocktail coffee coke cola espresso frappe gin juice
    lager lassi latte lemonade margarita martini milkshake mimosa mocha mocktail mojito rum sangria
    shake smoothie soda tea tequila vodka whiskey whisky wine"""
)
ORDERABLE = DISHES | BEVERAGES
EDIBLE = ORDERABLE | INGREDIENTS
KINDS = {
    Kind.FOOD: DISHES | INGREDIENTS | QUALITIES | _OF_FOOD,
    Kind.DRINKS: BEVERAGES
    | _stems("drink beverage alcohol booze brew brewery bottle pint tap bar bartender glass"),
    Kind.AMBIENCE: _stems(
        """ambience atmosphere vibe decor interior lighting music band dj dance song loud noisy
        noise quiet cozy cosy comfortable spacious crowded crowd seating seat patio terrace garden
        rooftop outdoor outside view clean dirty filthy bathroom restroom toilet floor parking wifi
        room beautiful candle fireplace area sitting"""
    ),
    Kind.SERVICE: _stems(
        """service staff waiter waitress server host hostess manager management employee worker
        cashier crew customer friendly polite courteous helpful attentive rude attitude hospitality
        professional slow fast quick prompt wait waited waiting minute line queue order wrong
        missing forgot delivery delivered packing packaging reservation counter drive open closed
        busy machine broken window kiosk app"""
    ),
    Kind.VALUE: _stems(
        """price priced pricing pricey overpriced expensive costly cheap affordable reasonable value
        worth money cost bill pay paid charge charged deal discount coupon bargain budget dollar
        buck cash card refund"""
    ),
    Kind.OCCASIONS: _stems(
        """birthday anniversary celebration celebrate party wedding date romantic family friend kid
        children colleague team office outing group business breakfast brunch lunch dinner night
        evening morning weekend friday saturday sunday holiday hangout"""
    ),
}
ATTRACTIONS = (EDIBLE | KINDS[Kind.OCCASIONS]) | _stems(
    """ambience atmosphere decor music live band dj dance cozy cosy spacious patio terrace garden
    rooftop outdoor view river sunny candle fireplace buffet dessert starter vegetarian vegan bar
    drink brewery ice fried grilled crispy juicy fresh smoky homemade friendly bargain"""
)
KIND_OF = {word: kind for kind, words in KINDS.items() for word in words}


def is_stop_word(word: str) -> bool:
    return len(word) < 2 or word in FUNCTION_WORDS or stem(word) in FILLER
