"""Glossaries in JSON, JSON Lines and YAML, in the shapes that people give them."""

from collections.abc import Iterator

from experts.text.normalisation import normalise
from moe.glossary.columns import ROLES, Holding, holding
from moe.glossary.concept import Problem
from moe.glossary.files import read_text
from moe.glossary.readers.entries import Reading, Records
from moe.glossary.readers.records import Field, Record, read_records
from moe.glossary.readers.trees import Node, json_tree, yaml_tree

_WRAPPERS = {"entries", "terms", "glossary", "concepts", "items", "data", "терміни", "словник"}


def read_json(reading: Reading) -> Records:
    """An object on each line makes it JSON Lines, whatever the file's name."""
    text, path = read_text(reading.path), reading.path
    lines = {number: own for number, own in enumerate(map(str.strip, text.split("\n")), 1) if own}
    first = next(iter(lines.values()))
    by_lines = (len(lines) > 1 and first.endswith("}")) or path.suffix.lower() != ".json"
    if first.startswith("[") or not by_lines:
        return _read(json_tree(text, path), reading)
    return _read(Node(children=[json_tree(own, path, n) for n, own in lines.items()]), reading)


def read_yaml(reading: Reading) -> Records:
    return _read(yaml_tree(read_text(reading.path), reading.path), reading)


def _read(root: Node, reading: Reading) -> Records:
    """A list of entries, perhaps under a key, or a mapping from terms to the rest of theirs."""

    def place(node: Node, number: int) -> str:
        return reading.path.name + (f":{node.line}" if node.line else f"#{number}")

    entries = list(root.children)
    roles = [ROLES.get(normalise(node.key or "")) for node in entries[:100]]
    if root.is_mapping and any(wraps := [_wraps(node, root, reading) for node in entries]):
        for number, (node, wrapper) in enumerate(zip(entries, wraps, strict=True), 1):
            if not wrapper:
                yield Problem("skipped line", place(node, number), f"not an entry: {node.key}")
        entries = [
            own for node, w in zip(entries, wraps, strict=True) if w for own in node.children
        ]
    elif {"term", "definition"} <= {*roles} and 2 * roles.count(None) <= len(roles):
        entries = [root]
    records = [Record(place(node, i), _fields(node, reading)) for i, node in enumerate(entries, 1)]
    yield from read_records(records, reading)


def _wraps(node: Node, root: Node, reading: Reading) -> bool:
    """Whether it holds entries, and is not one: `data` may well be a term."""
    if any(own.is_mapping and _has_term(own, reading) for own in node.children[:3]):
        return not (node.is_mapping and holding(f"term ({node.children[0].key})").language)
    if normalise(node.key or "") not in _WRAPPERS or not node.children:
        return False
    if node.is_mapping:
        fields = all(holding(own.key or "").role for own in node.children[:3])
        return not fields and sum(bool(own.children) for own in root.children) <= 2
    return len(root.children) == 1 or node.children[0].is_mapping


def _has_term(node: Node, reading: Reading) -> bool:
    return any(
        title == reading.layout.term or holding(title.partition(" (")[0]) == Holding("term")
        for title, _ in _leaves(node)
    )


def _fields(node: Node, reading: Reading) -> dict[str, Field]:
    alone = node.children[0] if len(node.children) == 1 else node
    if node.key is None and alone.key and not alone.children and not holding(alone.key).role:
        node = alone  # `- term: definition`
    fields: dict[str, list[str]] = {}
    if node.key is not None:
        fields["id" if node.is_mapping and _has_term(node, reading) else "term"] = [node.key]
    for title, text in _leaves(node):
        fields.setdefault(title or ("definition" if fields else "term"), []).append(text)
    # A lone text may still be a list, as in a table's cell.
    lone = {own.key for own in node.children if not own.children}
    return {t: own[0] if t in lone and len(own) == 1 else own for t, own in fields.items()}


def _leaves(node: Node, title: str = "") -> Iterator[tuple[str, str]]:
    """Texts with their titles: `en: {term: mass}` gives `term (en)`."""
    if node.text.strip():
        yield title, node.text
    for child in node.children:
        inner = child.key if child.key != "<<" else None  # YAML's merge
        yield from _leaves(child, f"{inner} ({title})" if inner and title else inner or title)
