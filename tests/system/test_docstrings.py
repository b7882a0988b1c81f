"""Every public name has a docstring, and its example gives the output that it shows."""

import doctest
import inspect
from importlib import import_module

import pytest

from releases.interface import PUBLIC
from ringmill.engine import Engine
from service.harness import serving


def public_objects():
    for package in map(import_module, PUBLIC):
        yield package.__name__, package
        for name in package.__all__:
            value, path = getattr(package, name), f"{package.__name__}.{name}"
            if inspect.isfunction(value) or inspect.isclass(value):
                yield path, value
            if inspect.isclass(value) and not issubclass(value, Exception):
                for member, its_value in inspect.getmembers(value):
                    is_described = inspect.isroutine(its_value) or isinstance(its_value, property)
                    if is_described and not member.startswith("_"):
                        yield f"{path}.{member}", its_value


def needs_example(path, value):
    """A class's example stands for its attributes, a protocol's methods, and hashlib's."""
    is_native = inspect.ismethoddescriptor(value)
    is_abstract = path.startswith(f"ringmill.engine.{Engine.__name__}.")
    return not (inspect.ismodule(value) or isinstance(value, property) or is_native or is_abstract)


OBJECTS = dict(public_objects())
# Inherited methods and the two clients share docstrings, which need to run only once.
EXAMPLES = {x.__doc__: path for path, x in reversed(OBJECTS.items()) if ">>> " in (x.__doc__ or "")}


def test_every_public_name_has_a_docstring_with_an_example():
    assert [path for path, value in OBJECTS.items() if not value.__doc__] == []
    needing = (path for path, value in OBJECTS.items() if needs_example(path, value))
    assert [path for path in needing if OBJECTS[path].__doc__ not in EXAMPLES] == []


@pytest.fixture(scope="module")
def url():
    with serving() as service:
        yield service.url


@pytest.mark.parametrize("path", sorted(EXAMPLES.values()))
@pytest.mark.slow
def test_example(path, url, monkeypatch):
    monkeypatch.setenv("RINGMILL_URL", url)
    test = doctest.DocTestParser().get_doctest(OBJECTS[path].__doc__, {}, path, None, None)
    assert doctest.DocTestRunner(verbose=False).run(test).failed == 0
