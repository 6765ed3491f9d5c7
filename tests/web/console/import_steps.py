"""An owner at the console's Import page."""

import html
import io
import re
from pathlib import Path
from types import SimpleNamespace

from tests.support import eventually, words_in
from tests.web.console.forms import Form

ANSWERS, START = "/console/import/answers", "/console/import/start"


def drop(owner, content, name="file.csv"):
    if isinstance(content, Path):
        content, name = content.read_bytes(), content.name
    data = content if isinstance(content, bytes) else content.encode()
    return Upload(owner, owner.post("/console/import", file=(io.BytesIO(data), name)))


class Upload:
    """Followed from page to page, and through the wait for its job."""

    def __init__(self, owner, page):
        self.owner = owner
        self._show(page)

    @property
    def said(self):
        return words_in(self.page)

    @property
    def replies(self):
        """The buttons that answer a question, with the fields that each sends."""
        return {
            html.unescape(label[1]): Form(self.owner, SimpleNamespace(text=form), ANSWERS)
            for form in self._answering_forms()
            if (label := re.search('<button class="quiet" dir="auto">(.*?)<', form))
        }

    def reply(self, label):
        return self._show(self.replies[label].send())

    def correct(self, **fields):
        """In the form “How to read the file”. `column_item` is the field `column.item`."""
        form = Form(self.owner, SimpleNamespace(text=self._answering_forms()[-1]), ANSWERS)
        named = {name.replace("column_", "column."): value for name, value in fields.items()}
        return self._show(form.send(**named))

    def form(self):
        return Form(self.owner, self.page, START)

    def start(self):
        return self._show(self.form().send())

    def reload(self):
        return self._show(self.owner.http.get(self.address, follow_redirects=True))

    def _show(self, page):
        assert page.status_code == 200, words_in(page)
        self.page, self.address = page, page.request.url
        if "/progress" in self.address:
            eventually(lambda: self.owner.http.get(self.address).status_code == 303, 120)
            self.reload()
        return self

    def _answering_forms(self):
        return re.findall(rf'(?s)<form [^>]*action="{ANSWERS}".*?</form>', self.page.text)
