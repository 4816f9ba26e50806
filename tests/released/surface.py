"""All that programs could use today, as a set of facts.

files/surface.txt holds those that a release's manual showed, which no later version may lose.
"""

import dataclasses
import enum
import inspect
from contextlib import closing

import typer

import cardref
from cardref.cli import app
from cardref.live.live_table import LiveTable
from cardref.saved.library import Library
from cardref.server.live.live_app import create_live_app
from cardref.settings import Settings
from vision.media.remote import RemoteCamera
from vision.view import News, TableView

NEEDS = "needs "


def python_facts():
    for name in cardref.__all__:
        yield f"python {name}"
        thing = getattr(cardref, name)
        if isinstance(thing, enum.EnumType):
            yield from (f"python {name}.{each.name} = {each.value!r}" for each in thing)
        elif inspect.isfunction(thing) or dataclasses.is_dataclass(thing):
            yield from _parameters(name, thing)
        if dataclasses.is_dataclass(thing):
            yield from (f"python {name}.{field.name}" for field in dataclasses.fields(thing))
        elif inspect.isclass(thing) and "__init__" in vars(thing):
            yield from _parameters(name, thing)
        for part, member in vars(thing).items() if inspect.isclass(thing) else ():
            if not part.startswith("_") and (inspect.isfunction(member) or isinstance(member, property)):
                yield f"python {name}.{part}"
                yield from _parameters(f"{name}.{part}", member) if inspect.isfunction(member) else ()


def _parameters(name, function):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        place = "by name" if each.kind is each.KEYWORD_ONLY else f"at {position}"
        yield f"python {name} takes {each.name} {place}"
        if each.default is each.empty:
            yield f"{NEEDS}python {name}: {each.name}"
        else:
            yield f"python {name} takes {each.name} = {each.default!r}"


def command_facts(command=None, path="cardref"):
    command = command or typer.main.get_command(app)
    yield path
    for position, each in enumerate(p for p in command.params if p.param_type_name == "argument"):
        yield f"{path} takes argument {position}{'...' if each.nargs < 0 else ''}"
    for each in command.params:
        if each.param_type_name == "option":
            yield from (f"{path} {flag}{'' if each.is_flag else ' VALUE'}" for flag in each.opts)
        if each.required:
            yield f"{NEEDS}{path}: {each.name}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_facts(inner, f"{path} {name}")


def route_facts():
    with closing(Library()) as library, LiveTable(library, RemoteCamera(), Settings(), _Idle) as table:
        api = create_live_app(table)[0].openapi()
    schemas = api["components"]["schemas"]
    for path, methods in api["paths"].items():
        for method, route in methods.items():
            name = f"{method.upper()} {path}"
            yield name
            for each in route.get("parameters", ()):
                yield f"{name} takes {each['name']}"
                if each["required"]:
                    yield f"{NEEDS}{name}: {each['name']}"
            for field, is_required in _fields(route.get("requestBody"), schemas):
                yield f"{name} takes {field}"
                if is_required:
                    yield f"{NEEDS}{name}: {field}"
            for status, answer in route["responses"].items():
                if status.startswith("2"):
                    yield f"{name} answers {status}"
                    yield from (f"{name} gives {field}" for field, _ in _fields(answer, schemas))


def _fields(node, schemas, prefix=""):
    """Each field that a schema holds, however deep, and whether it must be there."""
    if isinstance(node, list):
        for each in node:
            yield from _fields(each, schemas, prefix)
    elif isinstance(node, dict) and "$ref" in node:
        yield from _fields(schemas[node["$ref"].rpartition("/")[2]], schemas, prefix)
    elif isinstance(node, dict):
        for name, inner in node.get("properties", {}).items():
            yield f"{prefix}.{name}", name in node.get("required", ())
            yield from _fields(inner, schemas, f"{prefix}.{name}")
        # What one kind of thing needs is not asked of the other kinds.
        yield from ((field, False) for field, _ in _fields(node.get("oneOf"), schemas, prefix))
        others = [inner for key, inner in node.items() if key not in ("properties", "oneOf")]
        yield from _fields(others, schemas, prefix)


class _Idle:
    """A watcher that is never shown a frame."""

    def __init__(self, settings):
        self.live, self.listeners = False, []
        self.view = TableView(0, (0, 0))

    def finish(self):
        return News()


def facts():
    return {*python_facts(), *command_facts(), *route_facts()}
