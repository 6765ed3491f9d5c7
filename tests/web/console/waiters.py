"""A waiter at the console, with no JavaScript."""

from tests.support import words_in
from tests.web.console.forms import Form

TABLES, BILL = "/console/tables", "/console/tables/bill"


class Waiter:
    def __init__(self, browser):
        self.browser, self.page = browser, None

    @property
    def sees(self):
        return words_in(self.page)

    def open(self, path=TABLES):
        self.page = self.browser.http.get(path, follow_redirects=True)
        assert self.page.status_code == 200, self.sees
        return self.sees

    def open_bill(self, bill, page=""):
        return self.open(f"{BILL}{page}?number={bill['id']}")

    def form(self, action, **having):
        return Form(self.browser, self.page, TABLES + action, **having)

    def send(self, form, **fields):
        self.page = (self.form(form) if isinstance(form, str) else form).send(**fields)
        assert self.page.status_code == 200, self.sees
        return self.sees

    def refusal(self, form, **fields):
        answer = (self.form(form) if isinstance(form, str) else form).send(**fields)
        assert answer.status_code == 422
        return words_in(answer)
