"""The dashboard against Grafana's own models of it. Nothing here renders it."""

import copy
import enum
import itertools
import re
import types
import typing

import pytest

from system.dashboard import DASHBOARD, PANELS

plugins = pytest.importorskip("grafana_foundation_sdk.cog.plugins", reason="needs Python 3.11")
models = pytest.importorskip("grafana_foundation_sdk.models.dashboard")


def has_type(value, hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any(has_type(value, argument) for argument in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin is list:
        return isinstance(value, list) and all(has_type(item, arguments[0]) for item in value)
    if isinstance(hint, enum.EnumMeta):
        return value in [member.value for member in hint]
    return isinstance(value, int | float if hint is float else origin or hint)


def faults(given, model, place="dashboard"):
    """The SDK drops unknown keys and takes any value, so compare what it kept with its types."""
    if isinstance(given, list):
        for index, pair in enumerate(zip(given, model, strict=True)):
            yield from faults(*pair, f"{place}[{index}]")
    elif hasattr(model, "to_json"):
        hints = typing.get_type_hints(type(model))
        if not hints or "Unknown" in type(model).__name__:
            yield f"{place} has no model"
        for name, hint in hints.items():
            if not has_type(getattr(model, name), hint):
                yield f"{place}.{name} is not {hint}"
        kept = model.to_json()
        for key, value in given.items():
            if key in kept:
                yield from faults(value, kept[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is unknown"
    elif isinstance(given, dict) and not place.endswith(".value"):  # an override's value is free
        yield f"{place} has no model"


def faults_of(dashboard):
    plugins.register_default_plugins()
    return list(faults(dashboard, models.Dashboard.from_json(dashboard)))


def test_grafana_knows_every_key_and_value():
    assert faults_of(DASHBOARD) == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda panel: panel.update(titel="x"),
        lambda panel: panel.update(type="timeserie"),
        lambda panel: panel["gridPos"].update(w="12"),
        lambda panel: panel["targets"][0].update(legend="x"),
        lambda panel: panel["options"]["tooltip"].update(mode="many"),
        lambda panel: panel["fieldConfig"]["defaults"]["custom"].update(fill=1),
    ],
)
def test_a_mistake_would_be_found(spoil):
    dashboard = copy.deepcopy(DASHBOARD)
    spoil(dashboard["panels"][-1])
    assert faults_of(dashboard)


def test_panels_fill_the_grid_and_do_not_overlap():
    cells = [
        cell
        for box in (panel["gridPos"] for panel in DASHBOARD["panels"])
        for cell in itertools.product(
            range(box["y"], box["y"] + box["h"]), range(box["x"], box["x"] + box["w"])
        )
    ]
    assert sorted(cells) == list(itertools.product(range(len(cells) // 24), range(24)))
    assert len({panel["id"] for panel in DASHBOARD["panels"]}) == len(DASHBOARD["panels"])


def test_every_series_follows_the_node_selector():
    for title, panel in PANELS.items():
        for target in panel["targets"]:
            selectors = re.findall(r"\b(?:ringmill_\w+|up)(\{.*?\})?", target["expr"])
            assert selectors, title
            assert all('instance=~"$node"' in selector for selector in selectors), title
