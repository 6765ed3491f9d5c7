"""A page's form, filled in and sent as a browser without JavaScript would."""

from html.parser import HTMLParser


class Form(HTMLParser):
    """The first one on the page that posts to `action`, and whose fields include `having`."""

    def __init__(self, browser, page, action, **having):
        super().__init__()
        self.browser, self.action, self._forms, self._text = browser, action, [], None
        self.feed((browser.http.get(page) if isinstance(page, str) else page).text)
        self.fields = next(
            fields
            for to, fields in self._forms
            if to == action and all(fields.get(name) == [v] for name, v in having.items())
        )

    def send(self, **changed):
        """A list replaces all the ticks of that name."""
        data = self.fields | changed
        return self.browser.http.post(self.action, data=data, follow_redirects=True)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._forms.append((given.get("action"), {}))
        elif tag == "input" and given.get("type") in ("checkbox", "radio"):
            if "checked" in given:
                self._add(given["name"], given["value"])
        elif tag == "input" and "name" in given and given.get("type") != "file":
            self._add(given["name"], given.get("value", ""))
        elif tag == "textarea":
            self._text = self._add(given["name"], "")
        elif tag == "select":
            self._options = self._add(given["name"], None)
        elif tag == "option" and ("selected" in given or self._options[-1] is None):
            self._options[-1] = given["value"]

    def handle_data(self, data):
        if self._text:
            self._text[-1] += data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._text = None

    def _add(self, name, value):
        (values := self._forms[-1][1].setdefault(name, [])).append(value)
        return values
