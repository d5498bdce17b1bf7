"""From records with titled fields, whichever format they came in, to entries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from experts.text.normalisation import readable, words
from moe.errors import MoeError
from moe.glossary.columns import UNNAMED, holding, items, joined, language_code
from moe.glossary.concept import Entry, Problem, Sense
from moe.glossary.names import spelled
from moe.glossary.readers.entries import Reading, Records, entry
from moe.glossary.tables import chosen, listing

_READ = (
    "term",
    "definition",
    "synonyms",
    "subject",
    "related",
)  # other fields are kept as they are
_LINK = regex.compile(r"\[([^\[\]]+)\]\((?:#([^\s()]*)|https?://[^\s()]+)\)")
_SPREADSHEET_ERROR = regex.compile(r"#(?:NAME\?|(?:REF|VALUE|NUM|NULL|DIV/0)!|N/A)")
_UKRAINIAN_FIRST = 1.1

Field = str | list[str]  # text that may be a list, or a list that its format has split


class Record(NamedTuple):
    place: str
    fields: Mapping[str, Field]  # those that are filled, by title


def read_records(
    records: Sequence[Record], reading: Reading, titles: Sequence[str] = (), sure: bool = False
) -> Records:
    """`sure` says that the format names its definitions, so that none can be overlooked."""
    uses = Counter(title for record in records for title in record.fields)
    if not uses:
        return
    roles, language = _roles(titles or list(uses), uses, reading, sure)
    reading.language = language or reading.language
    read = [_Read(record, roles, reading, language) for record in records]
    terms = {key: own.term for own in read for key in own.ids if own.term}
    first: dict[str, _Read] = {}
    for own in read:
        yield from own.entries(terms)
        earlier = first.setdefault(spelled(own.term), own)
        if own.term and earlier.texts["definition"] != own.texts["definition"]:
            detail = f"{own.term}: read as another sense of {earlier.place}"
            yield Problem("repeated term", own.place, detail)


class _Read:
    """One record's fields, sorted by role."""

    def __init__(
        self, record: Record, roles: Mapping[str, str], reading: Reading, language: str | None
    ) -> None:
        self.place, self.language = record.place, language
        self.texts: dict[str, list[str]] = {role: [] for role in _READ}
        self.columns: dict[str, str] = {}
        self.links: list[str] = []
        for title, field in record.fields.items():
            role = roles.get(title)
            if isinstance(field, str):
                field = _split(field, role)
            links = [link for text in field for link in _LINK.findall(text) if role == "definition"]
            self.links += [target for _, target in links]
            texts = [readable(_LINK.sub(r"\1", reading.unmarked(text))) for text in field]
            if role:
                self.texts[role] += filter(None, texts)
            elif any(texts):
                title = title.removesuffix(f" ({language})")
                title += " 2" * (title in self.columns)
                self.columns[title] = joined(texts) if len(texts) > 1 else texts[0]
        self.term = "".join(self.texts["term"][:1])
        self.ids = [cell for title, cell in self.columns.items() if holding(title).role == "id"]

    def entries(self, terms: Mapping[str, str]) -> Records:
        """One for each definition. `terms` gives the term that has each identifier."""
        texts = self.texts
        if not self.term:
            said = [*texts["definition"], *texts["synonyms"], *self.columns.values(), ""][0]
            lacks = "no term" + f" in '{self.language}'" * bool(self.language)
            yield Problem("skipped line", self.place, f"{lacks}: {said[:80]}")
            return
        related = [terms.get(name, name) for name in texts["related"]]
        related += [terms[link] for link in self.links if link in terms]
        sense = Sense(labels=tuple(texts["subject"]), columns=self.columns)
        if not words(self.term):
            yield Problem("term with no letters", self.place, self.term)
        for text in filter(_SPREADSHEET_ERROR.fullmatch, [self.term, *texts["definition"]]):
            yield Problem("spreadsheet error", self.place, f"a cell holds {text} in place of text")
        for definition in texts["definition"] or [""]:
            made = entry((*texts["term"], *texts["synonyms"]), sense, definition, self.place)
            yield replace(made, related=tuple(related)) if isinstance(made, Entry) else made


def _split(text: str, role: str | None) -> list[str]:
    if role == "subject":
        return text.split(";")
    return items(text) if role in ("synonyms", "related") else [text]


def _roles(
    titles: Sequence[str], uses: Counter[str], reading: Reading, sure: bool
) -> tuple[dict[str, str], str | None]:
    """The role of each column that is read, and the headwords' language if the titles tell it."""
    path, given = reading.path, reading.layout.columns
    roles = {chosen(title, titles, path): role for role, title in given.items() if title}
    if len(roles) < sum(map(bool, given.values())):
        raise MoeError(f"{path}: one column is given two roles; it has: {listing(titles)}")
    language = _language(titles, uses, roles, reading)
    for role in (role for role in _READ if role not in given):
        own, neutral = (
            [title for title in titles if title not in roles and holding(title) == (role, wanted)]
            for wanted in (language, None)
        )
        found = own or neutral
        if role == "definition" and not (found or language):
            found = [title for title in titles if holding(title).role == role]
        found = [title for title in found if uses[title]] or found[:1]
        if len(found) > 1 and role in ("term", "definition"):
            raise MoeError(
                f"{path}: two columns stand for '{role}', '{found[0]}' and '{found[1]}'; "
                f"choose one with --{role}-column"
            )
        roles |= dict.fromkeys(found, role)
    if "term" not in roles.values():
        raise no_term_column(reading, listing(titles))
    unknown = [title for title in uses if title not in roles and not holding(title).role]
    if unknown and not sure and "definition" not in (*roles.values(), *given):
        raise MoeError(
            f"{path}: no column is named 'definition' or 'визначення'; the columns are: "
            f"{listing(titles)}. Name one with --definition-column, or none with ''"
        )
    return roles, language


def no_term_column(reading: Reading, columns: str) -> MoeError:
    return MoeError(
        f"{reading.path}: no column is named 'term' or 'термін'; the columns are: {columns}. "
        "Give their titles or numbers with --term-column and --definition-column"
    )


def _language(
    titles: Sequence[str], uses: Counter[str], given: Mapping[str, str], reading: Reading
) -> str | None:
    """Unless told, the one with most definitions and terms, or Ukrainian if it comes close."""
    counts = {role: Counter[str | None]() for role in ("definition", "term")}
    for title in titles:
        role, language = holding(title)
        if given.get(title) == "term":
            return language
        if role in counts and language != UNNAMED:
            counts[role][language] += uses[title]
    terms = +counts["term"]
    stated = ", ".join(f"{code} ({count:,})" for code, count in terms.most_common() if code)
    if wanted := reading.layout.language:
        if (code := language_code(wanted)) and (code in terms or None in terms):
            return code
        raise MoeError(f"{reading.path}: has no terms in '{wanted}'; it has: {stated or 'none'}")
    if None in terms or not terms:
        return None
    sizes = {own: terms[own] + 2 * counts["definition"][own] for own in terms}
    best = max(sizes, key=lambda own: sizes[own] * (_UKRAINIAN_FIRST if own == "uk" else 1))
    if len(terms) > 1:
        reading.notes.append(
            f"{reading.path.name} has terms in {stated}. The headwords are those in '{best}'; "
            "--language chooses others."
        )
    return best
