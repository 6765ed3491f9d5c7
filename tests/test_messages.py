"""Errors and notices are rare paths, so their templates are checked from the source."""

import ast
import pickle
import re
from collections import defaultdict
from pathlib import Path
from string import Formatter

import pytest

from edge.cli import messages
from edge.core.errors import BadInput, BadRow
from edge.core.wording import Phrasebook, notice
from edge.web.console import messages as console_messages
from tests.support import ROOT

TREES = {path.relative_to(ROOT): ast.parse(path.read_text()) for path in ROOT.glob("edge/**/*.py")}
NODES = [(path, node) for path, tree in TREES.items() for node in ast.walk(tree)]
PACKAGES = sorted({path.parts[1] for path in TREES if len(path.parts) > 2})
PHRASEBOOKS = {"command line": messages.PHRASEBOOK, "console": console_messages.PHRASEBOOK}


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def makers():
    """The calls that take a code and a template: errors, and their constructors' `super()`."""
    names, supers = {"MaitreError", "notice"}, set()
    classes = [node for _, node in NODES if isinstance(node, ast.ClassDef)]
    for _ in range(4):  # as deep as the families go
        for found in (c for c in classes if names.intersection(map(name_of, c.bases))):
            if own := [node for node in found.body if getattr(node, "name", "") == "__init__"]:
                supers |= {n.func for n in ast.walk(own[0]) if isinstance(n, ast.Call)}
            else:
                names.add(found.name)
    for path, node in NODES:
        if isinstance(node, ast.Call):
            is_super = node.func in supers and name_of(node.func) == "__init__"
            if is_super or name_of(node.func) in names:
                yield path, node


CALLS = list(makers())


def literals(call):
    texts = [getattr(argument, "value", None) for argument in call.args]
    return texts if len(texts) == 2 and all(isinstance(text, str) for text in texts) else None


def placeholders(template):
    return {re.split(r"[.\[]", name)[0] for _, name, _, _ in Formatter().parse(template) if name}


def parameters(call):
    return {keyword.arg for keyword in call.keywords} - {"field"}


@pytest.mark.parametrize("package", PACKAGES)
def test_each_error_and_notice_has_a_code_a_fixed_template_and_its_parameters(package):
    def is_sound(call):
        code, template = literals(call) or ("", "")
        return re.fullmatch("[a-z0-9_]+", code) and placeholders(template) <= parameters(call)

    own = [(path, call) for path, call in CALLS if path.parts[1] == package]
    assert [f"{path}:{call.lineno}" for path, call in own if not is_sound(call)] == []


def test_a_code_has_one_meaning():
    templates = defaultdict(set)
    for code, template in filter(None, (literals(call) for _, call in CALLS)):
        templates[code].add(template)
    assert len(templates) > 1
    assert {code: texts for code, texts in templates.items() if len(texts) > 1} == {}


@pytest.mark.parametrize("front_end", PHRASEBOOKS)
def test_a_front_end_words_only_codes_and_parameters_that_exist(front_end):
    given = defaultdict(list)
    for _, call in CALLS:
        given[(literals(call) or [None])[0]].append(parameters(call) | {"plain"})
    assert [
        code
        for code, template in PHRASEBOOKS[front_end].templates.items()
        if not given[code] or not all(placeholders(template) <= names for names in given[code])
    ] == []


@pytest.mark.parametrize("package", [name for name in PACKAGES if name != "cli"])
def test_nothing_below_the_front_ends_names_a_flag_or_a_command(package):
    forbidden = r"(?<![\w-])--[a-z]" + ("" if package == "web" else "|`maitre ")
    own = [(path, node) for path, node in NODES if path.parts[1] == package]
    docstrings = {node.value for _, node in own if isinstance(node, ast.Expr)}
    of_other_programs = {word for _, n in own if isinstance(n, ast.List) for word in n.elts}
    exempt = docstrings | of_other_programs
    assert [
        f"{path}:{node.lineno}"
        for path, node in own
        if isinstance(node, ast.Constant)
        and node not in exempt
        and re.search(forbidden, str(node.value))
    ] == []


def test_braces_in_a_users_text_stay_text():
    inner = notice("unknown", "no dish is called {name!r}", name="{plain} {0.__class__}")
    phrasebook = Phrasebook({"unknown": "{plain}; see the menu"})
    assert BadRow(Path("{a}.csv"), 3, inner).worded(phrasebook) == (
        "{a}.csv, row 3: no dish is called '{plain} {0.__class__}'; see the menu"
    )


def test_an_error_crosses_to_another_process_whole():
    for error in (
        BadInput("big", "{n} is big", field="size", n=7),
        BadRow(Path("a"), 3, notice("why", "why")),
    ):
        crossed = pickle.loads(pickle.dumps(error))
        assert (type(crossed), vars(crossed)) == (type(error), vars(error))
