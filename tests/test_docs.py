import json
import re

import click
import pytest

from edge.cli.main import maitre
from edge.importing.weather import import_weather
from firmware_sim.cli import main as simulator
from tests.support import ROOT

MANUAL = {path.name: path.read_text() for path in ROOT.glob("docs/*/*.md")}


def commands(command, path):
    if not isinstance(command, click.Group):
        yield path, command
        return
    for name in command.list_commands(None):
        yield from commands(command.get_command(None, name), f"{path} {name}")


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", MANUAL[page], re.DOTALL)


@pytest.mark.parametrize(
    ("path", "command"), [*commands(maitre, "maitre"), *commands(simulator, "maitre-sim")]
)
def test_every_command_and_option_is_documented(path, command):
    manual = "".join(MANUAL.values())
    options = [p.opts[0] for p in command.params if isinstance(p, click.Option)]
    assert [word for word in (f"`{path}", *options) if word not in manual] == []


def test_the_api_page_lists_exactly_the_calls_that_exist(manager):
    paths = manager.get("/openapi.json")["paths"]
    served = {(method.upper(), path) for path, methods in paths.items() for method in methods}
    assert set(re.findall(r"`(GET|PUT|POST|PATCH|DELETE) (/[^`?]+)", MANUAL["api.md"])) == served


def test_the_api_pages_examples_are_real(tablet):
    upload, error = map(json.loads, examples("api.md", "json"))
    assert tablet.call("POST", "/v1/sessions", upload)["results"][0]["status"] == "stored"
    refused = tablet.http.post("/v1/suggestions", json={"order": "1", "basket": ["a", 2]})
    assert refused.json == error


def test_the_example_files_import(office):
    menu, detailed, options = examples("menu-files.md", "csv")
    orders, weather = (examples(f"{kind}-files.md", "csv")[0] for kind in ("order", "weather"))
    assert office.import_menu(detailed).after.allergens["burger-meal"] == {"egg", "gluten", "milk"}
    assert len(office.import_menu(options).after.choices) == 4
    office.import_menu(menu)
    assert office.import_orders(orders).sales.revenue == 2 * 820 + 290
    assert import_weather(office.db, office.file(weather)).covered == 1


def test_every_setting_of_the_playbook_is_documented():
    defaults = (ROOT / "deploy/ansible/roles/maitre/defaults/main.yml").read_text()
    names = set(re.findall(r"^(maitre_\w+):", defaults, re.MULTILINE)) - {"maitre_is_office"}
    assert [name for name in names if f"`{name}`" not in MANUAL["install.md"]] == []


def anchor_of(heading):
    """As GitHub makes it: punctuation is dropped, and each space becomes a hyphen."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for link in re.findall(r"\]\((?!https://)([^)]+)", page.read_text()):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), f"{page}: {link}"
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in map(anchor_of, headings), f"{page}: {link}"
