"""Without JavaScript, a refused form keeps what was typed."""

from tests.support import words_in
from tests.web.console.forms import Form
from tests.web.console.menu_steps import edit

PAGE, ACTION = "/console/dish?id=soup", "/console/dish"
ODD = '"><img src=x> \\1 </textarea> checked'


def come_from(owner, page):
    headers = {"HTTP_ACCEPT": "text/html", "HTTP_REFERER": f"http://localhost{page}"}
    owner.http.environ_base |= headers


def test_a_form_that_is_refused_twice_loses_nothing(owner, stocked):
    form = Form(owner, PAGE, ACTION)
    typed = {"name": ODD, "description": ODD, "category": "mains", "allergens": ["egg", "soy"]}
    for referrer, hours in ((PAGE, "7-11"), (ACTION, "whenever")):
        come_from(owner, referrer)
        refusal = form.send(**typed, hours=hours)
        assert (refusal.status_code, "<img src=x" in refusal.text) == (422, False)
        assert 'id="failure"' in refusal.text
        form, typed = Form(owner, refusal, ACTION), {}
        assert form.fields["hours"] == [hours]
    assert "Saved." in words_in(form.send(hours=""))
    soup = stocked.menu().items["soup"]
    assert (soup.name, soup.description, soup.allergens) == (ODD, ODD, ("egg", "soy"))
    assert stocked.menu().homes["soup"].id == "mains"


def test_old_ticks_are_not_put_into_a_form_that_someone_else_has_changed(owner):
    form = Form(owner, PAGE, ACTION)
    edit(owner, "soup", allergens="peanut")
    come_from(owner, PAGE)
    refusal = form.send(hours="whenever")
    assert (refusal.status_code, "<form" in refusal.text) == (422, False)


def test_a_password_is_not_sent_back(owner):
    come_from(owner, "/console/settings")
    form = Form(owner, "/console/settings", "/console/logins")
    refusal = form.send(name="sam", password="ten letters or more", again="another one here")
    assert 'value="sam"' in refusal.text
    assert "ten letters" not in refusal.text
