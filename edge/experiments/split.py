"""Whether the arms got the shares that they were meant to.

Assignment is random, so a lopsided count means that one arm's records are going missing, and
what is left of it cannot be compared fairly.
"""

import math
from collections.abc import Mapping

_ODDS_AGAINST_CHANCE = 1000  # so a sound split is flagged at most once in 1,000 periods
_CONCENTRATION = 50


def is_off(counts: Mapping[str, int], shares: Mapping[str, float]) -> bool:
    """A Dirichlet-multinomial Bayes factor, which may be checked after every record."""
    log_odds = math.lgamma(_CONCENTRATION) - math.lgamma(_CONCENTRATION + sum(counts.values()))
    for arm, share in shares.items():
        prior = _CONCENTRATION * share
        log_odds += math.lgamma(prior + counts[arm]) - math.lgamma(prior)
        log_odds -= counts[arm] * math.log(share)
    return log_odds > math.log(_ODDS_AGAINST_CHANCE)
