"""What a category's or a dish's name says of its role.

The lists have English, German, French, Spanish, Italian, Portuguese and Dutch, and the commonest
headings of some other languages. An underscore joins the words of a phrase. Plurals are implied.
"""

import re
from functools import lru_cache

from edge.core import limits
from edge.core.names import slug
from edge.menu.model.menu import CategoryRole as Role

# Headings that state a role, whatever is listed under them.
_HEADINGS = {
    Role.MAIN: """main meal combo hauptgericht hauptspeise plat principal principaux platos_fuertes
        segundo primi secondi prato hoofdgerecht huvudratter varmratter dania_glowne ana_yemekler
        foetelek горячее основные κυρίως رئيسية 主菜 主食 定食 套餐 メイン 메인 식사""",
    Role.SIDE: """side starter appetizer appetiser small_plate nibble snack accompaniment sundries
        tapa meze mezze mezeler beilage vorspeise accompagnement garniture entrante entrada
        guarnicion acompanamiento racion antipasti contorni acompanhamento petisco voorgerecht
        bijgerecht forratter przystawki baslangiclar koretek eloetelek закуски гарниры ορεκτικά
        مقبلات 前菜 小吃 小菜 凉菜 サイド おつまみ 사이드""",
    Role.DRINK: """drink beverage softs spirits liquor alcohol on_tap draught draft aperitif
        digestif getranke spirituosen boisson bebida refresco copas bevande bibite aperitivi
        digestivi dranken drankjes drycker drikkevarer juomat napoje icecekler italok minuman
        do_uong напитки напої ποτά αναψυκτικά مشروبات משקאות पेय เครื่องดื่ม 饮料 飲料 饮品 飲品
        酒水 飲み物 ドリンク 음료 주류""",
    Role.DESSERT: """dessert pudding sweets afters sweet_treat nachtisch nachspeise sussspeise
        postre dolci sobremesa nagerecht toetje efterratter desery tatlilar desszertek десерты
        γλυκά επιδόρπια حلويات קינוחים ของหวาน 甜品 甜点 甜點 デザート 디저트 후식""",
    Role.EXTRA: """extra add_on addon topping condiment modifier supplement supplementi aggiunte
        adicional sosy soslar соусы добавки إضافات 加料 トッピング 추가""",
    Role.OTHER: """merch merchandise retail gift voucher fee deposit donation apparel clothing
        gutschein pfand cadeau regalo""",
}
_DISHES = {
    Role.MAIN: """burger hamburger cheeseburger pizza pizze calzone pasta spaghetti lasagne lasagna
        penne ravioli gnocchi risotto sandwich wrap panini toastie sub melt baguette bagel hot_dog
        hotdog burrito taco quesadilla enchilada fajita bowl curry biryani masala korma kebab
        shawarma gyro falafel noodle ramen pho udon pad_thai sushi poke steak ribs roast grill
        chicken beef lamb pork duck veal turkey brisket fish seafood salmon cod prawn shrimp
        omelette breakfast brunch lunch dinner platter schnitzel braten fleisch fisch hahnchen
        flammkuchen doner nudeln fruhstuck viande poisson poulet boeuf agneau canard galette carne
        pescado marisco pollo cerdo ternera paella hamburguesa bocadillo pesce manzo frango peixe
        bacalhau vlees kip broodje 丼 ラーメン 寿司 面 麵 饭 飯 пицца""",
    Role.SIDE: """fries chips wedges tots onion_ring slaw coleslaw mash potato hash_brown rice bread
        naan roti paratha salad soup olives nachos samosa spring_roll edamame crisps pommes salat
        suppe kartoffel reis brot frites salade soupe riz patatas papas ensalada sopa arroz insalata
        insalate zuppa patatine batata salada friet soep サラダ 汤 салаты супы""",
    Role.DRINK: """coffee espresso americano latte cappuccino macchiato mocha cortado flat_white
        cold_brew frappe tea chai matcha hot_chocolate cocoa milk juice smoothie shake milkshake
        lassi lemonade limeade soda cola coke pepsi fanta sprite 7up tonic water kombucha slush
        slushie boba beer lager ale ipa stout pilsner pils cider wine prosecco champagne cava merlot
        chardonnay sauvignon pinot rioja malbec riesling cocktail mocktail mojito martini negroni
        spritz sangria gin vodka rum whisky whiskey bourbon tequila brandy cognac liqueur sake soju
        kaffee tee wasser saft safte schorle limonade bier wein sekt schnaps cafe eau jus biere vin
        cidre agua zumo jugo cerveza vino licor batido caffe acqua birra birre vini succo amari suco
        cerveja vinho koffie thee wijn frisdrank piwo kawa bira kahve кофе чай пиво вино 咖啡 茶 酒
        ビール ワイン コーヒー 커피 맥주""",
    Role.DESSERT: """cake cheesecake cupcake brownie cookie muffin scone pastry pastries donut
        doughnut ice_cream soft_serve gelato gelati sorbet sundae tart crumble apple_pie waffle
        tiramisu mousse brulee panna_cotta baklava kulfi churro fudge kuchen torte eis eisbecher
        strudel gateau glace patisserie helado flan tarta bolo sorvete gelado taart ijs gebak lody
        ケーキ アイス 蛋糕""",
    Role.EXTRA: """sauce dip dressing gravy ketchup mayo mayonnaise aioli chutney pickle relish
        salsa guacamole syrup sosse salse molho saus sauzen ソース 酱""",
    Role.OTHER: "gift_card shirt hoodie hat mug tote sticker delivery bag",
}
# What follows is how the dish is served: "Mussels in white wine" is no drink.
_SERVED_WITH = re.compile(r"-(?:with|w|and|in|on|mit|und|an|au|aux|a-la|avec|con|al|alla|com|met)-")
_BOTTLED = re.compile(r"\d ?(?:[cm]l|l|ltr|fl\.? ?oz)\b|\b(?:pint|abv)\b", re.IGNORECASE)
_PLURAL_ENDINGS = "s", "es", "n", "en", "e"
# Shorter ones turn up by chance at the end of other words, apart from these.
_COMPOUND_LENGTH, _SHORT_IN_COMPOUNDS = 6, ("bier", "wein", "saft", "wijn", "cake")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")  # Thai, and East Asia's


class _Vocabulary:
    def __init__(self, lists: dict[Role, str]) -> None:
        self._roles = {slug(word): role for role, words in lists.items() for word in words.split()}
        self._unspaced = list(filter(_UNSPACED.match, self._roles))
        long = (word for word in self._roles if len(word) >= _COMPOUND_LENGTH)
        self._tails = tuple(w for w in (*long, *_SHORT_IN_COMPOUNDS) if w in self._roles)

    def roles_in(self, key: str) -> list[Role]:
        """In the order of their words. Of two words that make a phrase, only the phrase counts."""
        words, found = key.split("-"), []
        while words:
            if phrase := len(words) > 1 and self._role_of("-".join(words[-2:])):
                words.pop()
            last = words.pop()
            found.append(phrase or self._role_of(last) or self._role_of_compound(last))
        return list(filter(None, reversed(found)))

    def _role_of(self, word: str) -> Role | None:
        return next(filter(None, map(self._roles.get, _singulars(word))), None)

    def _role_of_compound(self, word: str) -> Role | None:
        """As in "Heißgetränke", or in a script without spaces. The last part decides."""
        if _UNSPACED.search(word):
            ends = [(word.rfind(w) + len(w), w) for w in self._unspaced if w in word]
            return self._roles[max(ends)[1]] if ends else None
        stem = next((stem for stem in _singulars(word) if stem.endswith(self._tails)), None)
        return self._roles[max(filter(stem.endswith, self._tails), key=len)] if stem else None


def _singulars(word: str) -> list[str]:
    """Of very short stems, only one with a plain "s": "vine" and "teen" are other words."""
    stems = ((word.removesuffix(end), end) for end in _PLURAL_ENDINGS if word.endswith(end))
    return [word, *(stem for stem, end in stems if len(stem) > 3 or end == "s")]


_OF_HEADINGS, _OF_DISHES = _Vocabulary(_HEADINGS), _Vocabulary(_DISHES)


def stated_by(heading: str) -> list[Role]:
    """As "Sides" does, or "Desserts and drinks"."""
    return list(dict.fromkeys(_OF_HEADINGS.roles_in(slug(heading))))


@lru_cache(maxsize=2 * limits.MENU_DISHES)
def hinted_by(name: str) -> Role | None:
    """Of a dish or a heading. The last known word decides: "Coffee cake" is a cake."""
    dish = _SERVED_WITH.split(slug(name))[0]
    if found := _OF_DISHES.roles_in(dish) or _OF_HEADINGS.roles_in(dish):
        return found[-1]
    return Role.DRINK if _BOTTLED.search(name) else None
