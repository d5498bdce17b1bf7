"""JSON and YAML as one kind of tree. Every value is text, so `no` and `1.10` stay as typed."""

import json
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from experts.text.normalisation import SURROGATE
from moe.errors import MoeError

_DEEPEST, _MOST_GROWTH = 32, 10  # levels; how many times its own size aliases may make a file
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TOO_MUCH = "{}: nested or repeated too much; save a plain list of entries"


class Node(NamedTuple):
    """A text, a list, or a mapping that may repeat a key."""

    text: str = ""
    children: Sequence[Node] = ()
    key: str | None = None  # its own, if its parent is a mapping
    line: int | None = None

    @property
    def is_mapping(self) -> bool:
        return bool(self.children) and self.children[0].key is not None


def json_tree(text: str, path: Path, line: int | None = None) -> Node:
    """`line` is where the text stands, if it is not the whole file."""

    def convert(value: Any, depth: int, key: str | None = None) -> Node:
        if depth > _DEEPEST:
            raise RecursionError
        if isinstance(value, tuple | list):
            pairs = value if isinstance(value, tuple) else ((None, own) for own in value)
            return Node("", [convert(own, depth + 1, name) for name, own in pairs], key)
        if SURROGATE.search(said := f"{key}: {value}"):
            raise MoeError(f"{path}: {said[:60]!a} holds half of a character; mend it")
        return Node("" if value is None else str(value), (), key)

    try:
        value = json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str)
        return convert(value, 0)._replace(line=line)
    except json.JSONDecodeError as error:
        place = f"{path}:{line or error.lineno}"
        raise MoeError(f"{place}: not valid JSON ({error.msg}); mend it") from error
    except RecursionError:
        raise MoeError(_TOO_MUCH.format(path)) from None


def yaml_tree(text: str, path: Path) -> Node:
    """Several documents are a list."""
    allowed = _MOST_GROWTH * len(text)

    def convert(node: Any, depth: int, key: Node | None = None) -> Node:
        nonlocal allowed
        allowed -= 1 + len(node.value)
        if depth > _DEEPEST or allowed < 0:
            raise MoeError(_TOO_MUCH.format(path))
        own = Node("", (), key.text, key.line) if key else Node(line=node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            # Null and NULL may well be terms.
            absent = node.tag.endswith(":null") and node.value in ("~", "null") and key is not None
            return own._replace(text="" if absent else node.value)
        if isinstance(node, yaml.SequenceNode):
            return own._replace(children=[convert(item, depth + 1) for item in node.value])
        pairs = ((convert(name, depth + 1), value) for name, value in node.value)
        return own._replace(children=[convert(value, depth + 1, name) for name, value in pairs])

    try:
        # libyaml's composer has no limit of its own, and would overflow the stack.
        steps = (
            isinstance(own, yaml.CollectionStartEvent) - isinstance(own, yaml.CollectionEndEvent)
            for own in yaml.parse(text, _LOADER)
        )
        if any(depth > _DEEPEST for depth in accumulate(steps)):
            raise MoeError(_TOO_MUCH.format(path))
        documents = [convert(own, 0) for own in yaml.compose_all(text, _LOADER)]
    except yaml.YAMLError as error:
        line = f":{mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        cause = getattr(error, "problem", None) or error
        raise MoeError(f"{path}{line}: not valid YAML ({cause}); mend it") from error
    return documents[0] if len(documents) == 1 else Node(children=documents)
