"""Every name in the API reference describes its parameters and its result."""

import inspect
import pkgutil
import re
from functools import cached_property
from pathlib import Path

import pytest
from numpydoc.docscrape import NumpyDocString

REFERENCE = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")


def public_names():
    for kind, path in re.findall(r"\.\. auto(module|class):: ([\w.]+)", REFERENCE):
        found = pkgutil.resolve_name(path)
        if kind == "class":
            yield path, found
            continue
        own = [name for name, v in vars(found).items() if getattr(v, "__module__", "") == path]
        for name in getattr(found, "__all__", own):
            if not name.startswith("_") and callable(value := getattr(found, name)):
                yield f"{path}.{name}", value


def members(path, owner):
    for name, value in vars(owner).items():
        is_code = inspect.isfunction(value) or isinstance(value, classmethod | staticmethod)
        if not name.startswith("_") and (is_code or isinstance(value, property | cached_property)):
            yield f"{path}.{name}", getattr(owner, name)


def sections_of(value):
    return NumpyDocString(inspect.getdoc(value) or "")


def names_in(section):
    return [name.strip("* ") for entry in section if entry.desc for name in entry.name.split(",")]


PUBLIC = dict(public_names())
for path, owner in list(PUBLIC.items()):
    if inspect.isclass(owner):
        PUBLIC |= members(path, owner)
# Users make these. Results come from functions, so their docstrings list attributes.
CONSTRUCTED = {"Graph", "GraphClustering", "PointClustering"}


@pytest.mark.parametrize("path", PUBLIC)
def test_a_public_name_is_documented(path):
    value = PUBLIC[path]
    owner, _, name = path.rpartition(".")
    if not callable(value) and name in names_in(sections_of(PUBLIC[owner])["Attributes"]):
        return
    sections = sections_of(value)
    assert any(sections["Summary"])
    if not callable(value) or (inspect.isclass(value) and value.__name__ not in CONSTRUCTED):
        return
    signature = inspect.signature(value)
    assert sorted(names_in(sections["Parameters"])) == sorted(set(signature.parameters) - {"self"})
    if not inspect.isclass(value) and signature.return_annotation is not None:
        assert sections["Returns"] and all(entry.desc for entry in sections["Returns"])


def test_the_class_of_each_result_is_in_the_reference():
    functions = [value for value in PUBLIC.values() if inspect.isfunction(value)]
    returned = [function.__annotations__.get("return") for function in functions]
    ours = {kind for kind in returned if getattr(kind, "__module__", "").startswith("coterie.")}
    assert ours <= set(PUBLIC.values())
