import base64
import re
from xml.etree import ElementTree

from edge.insights import report
from edge.insights.report import Blockquote, Facts, ReportTable, Section

MARKUP = "<script>alert(1)</script>"


def test_peoples_text_stays_text():
    blocks = [
        MARKUP,
        Facts({MARKUP: MARKUP}),
        ReportTable([MARKUP], [[MARKUP]], MARKUP),
        Blockquote(MARKUP, MARKUP),
        report.bars(MARKUP, [MARKUP], [1], MARKUP),
    ]
    inner = [Section(MARKUP, blocks), Section(MARKUP, blocks, folded=True)]
    page = report.render(MARKUP, MARKUP, [Section(MARKUP, inner)]).decode()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert set(re.findall('(?:src|href)="(#|data:|[^"]*)', page)) == {"#", "data:"}


def test_a_plot_takes_any_label_and_comes_out_the_same_twice(recwarn):
    labels = ["$5 \\or $9", "寿司", "bell\x07"]
    plot = report.bars("Prices", labels, [1, -2, 3], "Visits")
    drawn = "".join(ElementTree.fromstring(base64.b64decode(plot.svg_base64)).itertext())
    assert "$5 \\or $9" in drawn
    assert "寿司" in drawn
    assert plot == report.bars("Prices", labels, [1, -2, 3], "Visits")
    assert not recwarn.list
