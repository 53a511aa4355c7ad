"""The public API's docstrings, from which the reference is generated: complete, and with examples that work."""

import ast
import doctest
import inspect
import re
from annotationlib import Format
from dataclasses import fields, is_dataclass
from functools import cached_property
from pathlib import Path

import pytest

import moda_graph as moda
from moda_graph.pipeline.check import Check
from moda_graph.pipeline.compare import Comparison
from moda_graph.pipeline.explain import Explanation
from moda_graph.pipeline.flux.knockout import Knockouts
from moda_graph.pipeline.flux.prediction import PredictedFlux
from moda_graph.pipeline.validation.result import Validation
from moda_graph.results import catalogue
from moda_graph.stores.local_server import LocalServer, ServerStatus
from moda_loaders.omics.study_file import Flux, Identifiers
from moda_models.communities.settings import CommunitySettings
from moda_models.gnn.settings import ModelSettings
from moda_models.network.settings import NetworkSettings

DOCS = Path(__file__).parents[1] / "docs"
RETURNED = [Check, Comparison, Explanation, Validation, PredictedFlux, Knockouts, LocalServer, ServerStatus]
INTERNAL = {"Project.store", "LocalServer.password_for"}

# What the examples' variables hold.
VARIABLES = {
    "moda": moda,
    "project": moda.Project,
    "project.server": LocalServer,
    "run": moda.Run,
    "status": ServerStatus,
    "validation": Validation,
    "flux": PredictedFlux,
    "knockouts": Knockouts,
}
# The options that a method's `**` parameter takes.
OPTIONS = {
    "Project.extract": {*NetworkSettings.model_fields, "random_seed"},
    "Project.train": {*ModelSettings.model_fields, "random_seed"},
    "Project.detect": {*CommunitySettings.model_fields, "random_seed"},
    "Project.flux": set(Flux.model_fields),
    "Project.knockout": set(Flux.model_fields),
    "Project.upstream": set(Identifiers.model_fields) - {"classes"},
}
# An example that uses one of these is checked against the signatures, and not run.
NEEDS = {
    "a download": ["fetch", "fetch_tcga"],
    "a graph with drugs": ["drugs", "drugs_in"],
    "a server": ["start", "push", "write", "gds", "bloom", "cluster"],
    "a metabolic model": ["flux", "knockout", "knockouts"],
    "training": ["run", "run_many", "train", "assess_stability", "stability", "sensitivity"],
    "another cohort": ["validate", "validations"],
}


def public_members():
    members = {name: getattr(moda, name) for name in moda.__all__} | {each.__name__: each for each in RETURNED}
    for name, owner in list(members.items()):
        if not inspect.isclass(owner):
            continue
        # A study also inherits pydantic's methods, and an error Python's.
        for base in owner.__mro__ if owner is moda.Project else [owner]:
            for attribute, value in vars(base).items():
                is_member = inspect.isroutine(value) or isinstance(value, property | cached_property)
                if is_member and not attribute.startswith("_"):
                    members[f"{name}.{attribute}"] = getattr(owner, attribute)
    return {name: member for name, member in members.items() if name not in INTERNAL}


MEMBERS = public_members()
EXAMPLES = [name for name in MEMBERS if "." not in name or not is_dataclass(MEMBERS[name.partition(".")[0]])]


def docstring(name):
    return inspect.cleandoc(MEMBERS[name].__doc__ or "")


def section(name, title):
    found = re.search(rf"(?ms)^{title}:\n(.*?)(?=^\S|\Z)", docstring(name))
    return found[1] if found else ""


def entries(name, title):
    return re.findall(r"(?m)^    \**(\w+)(?: \(.*?\))?:", section(name, title))


def signature(function):
    return inspect.signature(function, annotation_format=Format.STRING)


def example(name):
    """The example of a result's class makes the result, and those of its methods go on from there."""
    parts = [each for each in MEMBERS if each.partition(".")[0] == name] if is_dataclass(MEMBERS[name]) else [name]
    return "".join(each.source for part in parts for each in doctest.DocTestParser().get_examples(docstring(part)))


def can_run(name):
    used = {node.attr for node in ast.walk(ast.parse(example(name))) if isinstance(node, ast.Attribute)}
    return not any(used.intersection(names) for names in NEEDS.values())


def test_the_members_are_found():
    assert {"Project.build", "Project.path", "Run.scores", "Study.from_file", "LocalServer.stop"} <= set(MEMBERS)


@pytest.mark.parametrize("name", MEMBERS)
def test_a_docstring_describes_the_parameters_and_the_result_and_has_an_example(name):
    member = MEMBERS[name]
    assert docstring(name).partition("\n")[0].endswith(".")
    assert ">>> " in section(name, "Examples")
    if is_dataclass(member):
        assert entries(name, "Attributes") == [field.name for field in fields(member)]
    elif member is moda.Study:
        assert set(entries(name, "Attributes")) == set(member.model_fields)
    elif member in (moda.Project, LocalServer):
        assert entries(name, "Args") == list(signature(member).parameters)
    elif callable(member) and not inspect.isclass(member):
        assert entries(name, "Args") == [each for each in signature(member).parameters if each != "self"]
        if signature(member).return_annotation not in ("None", "Iterator[None]"):
            assert section(name, "Returns")


@pytest.mark.parametrize("name", OPTIONS)
def test_the_options_behind_a_double_star_are_named(name):
    described = section(name, "Args").partition("**")[2]
    assert OPTIONS[name] <= set(re.findall(r"`(\w+)`", described))


def test_the_columns_that_are_named_beside_a_link_to_a_table_are_in_it():
    found = [
        (name, *each)
        for name in MEMBERS
        for each in re.findall(r"(?s)\[columns\]\(\.\./tables\.md#(\w+)\)(.*?)\.\s", docstring(name))
    ]
    assert len(found) > 10
    for name, table, sentence in found:
        without_asides = re.sub(r"(?s)\(.*?\)", "", sentence)
        assert set(re.findall(r"`(\w+)`", without_asides)) <= set(catalogue.table(table).columns), name


def test_every_link_in_a_docstring_leads_to_a_page_and_its_heading():
    for name in MEMBERS:
        for page, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", docstring(name)):
            headings = re.findall(r"(?m)^#+ (.+)", (DOCS / "api" / page).read_text())
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in ["", *anchors], name


def test_every_member_is_on_a_page_of_the_reference():
    pages = "".join(path.read_text() for path in DOCS.glob("api/*.md"))
    listed = re.findall(r"(?m)^::: moda_graph\.(\S+)$", pages)
    for name in MEMBERS:
        # These two classes are listed a member at a time, and the others as a whole.
        wanted = name if name.startswith(("Project.", "Run.")) else name.partition(".")[0]
        assert any(each == wanted or each.endswith(f".{wanted}") for each in listed), name


@pytest.mark.parametrize("name", [name for name in EXAMPLES if not can_run(name)])
def test_an_example_that_cannot_run_here_fits_the_signatures(name):
    nodes = list(ast.walk(ast.parse(example(name))))
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    uses = [node for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) in VARIABLES]
    assert uses
    for use in uses:
        owner = VARIABLES[ast.unparse(use.value)]
        assert hasattr(owner, use.attr) or use.attr in getattr(owner, "__dataclass_fields__", ())
        if call := calls.get(use):
            function, keywords = getattr(owner, use.attr), {each.arg: each.value for each in call.keywords}
            instance = [] if owner is moda else [None]
            signature(function).bind(*instance, *call.args, **keywords)
            if options := OPTIONS.get(f"{owner.__name__}.{use.attr}"):
                assert set(keywords) <= options | set(signature(function).parameters)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if can_run(name)])
def test_an_example_runs_on_the_demo(name, project, monkeypatch):
    """Each begins as docs/python.md tells its reader to."""
    (beginning,) = re.findall(r"(?ms)^```text\n(.*?)^```", (DOCS / "python.md").read_text())
    monkeypatch.chdir(project.path / "simulated")
    exec(beginning, names := {})
    with names["project"]:
        exec(example(name), names)
