import pytest

from edge.insights.reviews.analysis import AnalysisOptions, analyse
from tests.insights.reviews import planted


@pytest.fixture(scope="session")
def analysis():
    return analyse(planted.reviews(), planted.RESTAURANTS, AnalysisOptions(topics=14))
