"""The JSON API, as a thin caller of the Python one."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Response

from experts.text.normalisation import words
from moe.coining.proposals import Proposal
from moe.dictionary import ReverseDictionary
from moe.errors import MoeError, check_choice
from moe.evaluation.queries import MAX_QUERY_CHARACTERS
from moe.exchange.feedback import Feedback
from moe.glossary.concept import Concept
from moe.glossary.files import check_size
from moe.glossary.tables import TABLES
from moe.judging.verdicts import Judgement
from moe.mixture.answers import Answer, Result
from moe.web import schemas
from moe.web.schemas import About, Comparison, EntryFields, Hit, Marking, Question, Refusal, Text

_USUAL_COLUMNS = 6  # that the page offers for a new entry
_FILE: dict[int | str, Any] = {200: {"content": {"application/octet-stream": {}}}}


def routes(model: ReverseDictionary, feedback: Feedback | None) -> APIRouter:
    """With no `feedback`, nothing can be written."""
    api = APIRouter(prefix="/api", responses={400: {"model": Refusal}, 422: {"model": Refusal}})
    name = model.folder.resolve().name if model.folder else "sample"
    # The model already uses every core, and one request at a time keeps its memory level.
    worker = ThreadPoolExecutor(1)

    def queued(endpoint: Callable[..., Any]) -> Callable[..., Any]:
        def fresh(arguments: dict[str, Any]) -> Any:
            model.refresh()
            return endpoint(**arguments)

        @wraps(endpoint)
        async def wait(**arguments: Any) -> Any:
            return await asyncio.wrap_future(worker.submit(fresh, arguments))

        return wait

    async def editable() -> None:
        if not (feedback and model.folder):
            raise HTTPException(403, "this glossary is read-only; see 'moe serve --help'")

    editing: dict[str, Any] = {"dependencies": [Depends(editable)]}

    @api.get("/glossary")
    @queued
    def about() -> About:
        """What the glossary holds, and what may be done with it."""
        titles = Counter(title for c in model.concepts for s in c.senses for title in s.columns)
        mixtures = [model.pair(pair).mixture for pair in model.pairs]
        return About(
            name,
            len(model.concepts),
            model.mixture.lexicon.lemmatiser.language,
            model.sieve.subjects,
            [title for title, _ in titles.most_common(_USUAL_COLUMNS)],
            [*{name: None for own in mixtures for name in own.experts}],
            model.sieve.knows_parts_of_speech,
            pairs=model.pairs if len(mixtures) > 1 else [],
            coins=any(own.generator for own in mixtures),
            editable=bool(feedback and model.folder),
            feedback=feedback.path.name if feedback else None,
            limits={
                "query characters": MAX_QUERY_CHARACTERS,
                "request bytes": schemas.MAX_REQUEST_BYTES,
                "file bytes": schemas.MAX_UPLOAD_BYTES,
                "file rows": schemas.MAX_BATCH_ROWS,
            },
        )

    @api.get("/find")
    @queued
    def find(asked: Annotated[Question, Query()]) -> Answer[Hit]:
        """The concepts nearest to a description."""
        found = model.find(asked.q, asked.top, filters=asked.filters)
        splits = {
            pair: (model.pair(pair) if pair else model).mixture.lexicon.splits(
                "individual", (own.term for own in found.results if own.pair == pair)
            )
            for pair in {own.pair for own in found.results}
        }
        hits = [
            Hit(**vars(own), morphemes=[list(splits[own.pair][word]) for word in words(own.term)])
            for own in found.results
        ]
        return Answer(found.query, found.match, hits)

    @api.get("/coin")
    @queued
    def coin(asked: Annotated[Question, Query()]) -> Answer[Proposal]:
        """Terms for a definition, new or in use."""
        return model.coin(asked.q, asked.top, filters=asked.filters)

    @api.post("/judge")
    @queued
    def judge(asked: Comparison) -> Judgement:
        """Terms compared on the eleven criteria."""
        return model.judge(asked.terms, asked.definition, asked.weights, language=asked.language)

    @api.get("/entries")
    @queued
    def entry(term: Text, pair: Text = "") -> Concept:
        """The entry that has this headword. `pair` is needed if several pairs have one."""
        return model.entry(term, pair=pair)

    @api.post("/entries", status_code=201, **editing)
    @queued
    def add(fields: EntryFields, pair: Text = "") -> Concept:
        """Add an entry, or a further sense of one."""
        return model.add(fields.edit, pair=pair)

    @api.patch("/entries", **editing)
    @queued
    def change(
        term: Text, fields: EntryFields, sense: int | None = None, pair: Text = ""
    ) -> Concept:
        """Change an entry. `sense` counts from 1, and is needed to change one of several."""
        return model.change(term, fields.edit, sense, pair=pair)

    @api.delete("/entries", **editing)
    @queued
    def remove(term: Text, sense: int | None = None, pair: Text = "") -> Concept:
        """Remove an entry, or one of its senses. It is returned as it was."""
        return model.remove(term, sense, pair=pair)

    @api.put("/feedback", status_code=204)
    @queued
    def mark(marking: Marking) -> None:
        """Save the right answer to a description, for `moe train --descriptions`."""
        if feedback is None:
            raise HTTPException(403, "this server is read-only; see 'moe serve --help'")
        term = None if marking.term is None else model.entry(marking.term, pair=marking.pair).term
        feedback.mark(marking.description, term)

    @api.get("/export", response_class=Response, responses=_FILE)
    @queued
    def export(format: Literal["tbx", "xlsx", "csv", "tsv"] = "tbx") -> Response:
        """The whole glossary as a file."""
        with TemporaryDirectory() as scratch:
            model.export(out := Path(scratch, f"glossary.{format}"))
            return _download(out, name)

    @api.post(
        "/batch", response_class=Response, responses=_FILE, max_body_size=schemas.MAX_UPLOAD_BYTES
    )
    @queued
    def batch(
        content: Annotated[bytes, Body(media_type="application/octet-stream")],
        format: Annotated[Text, Query(description="The file's extension, such as xlsx")],
        column: Text | None = None,
    ) -> Response:
        """A spreadsheet of descriptions, given back with answers."""
        check_choice("the file's type", suffix := f".{format.lower()}", (*TABLES, ".txt"))
        with TemporaryDirectory() as scratch:
            source = Path(scratch, f"file{suffix}")
            out = Path(scratch, "answers" + (suffix if suffix in (".csv", ".tsv") else ".xlsx"))
            source.write_bytes(content)
            try:
                check_size(source, schemas.MAX_UNPACKED_BYTES)
                model.answer_table(source, out, partial(_few_answers, model), column=column)
            except MoeError as error:
                raise MoeError(str(error).replace(str(source), source.name)) from error
            return _download(out, "answers")

    return api


def _few_answers(model: ReverseDictionary, queries: Sequence[str]) -> Iterable[Answer[Result]]:
    if len(queries) > schemas.MAX_BATCH_ROWS:
        raise MoeError(f"over {schemas.MAX_BATCH_ROWS:,} rows; use 'moe find --queries FILE --out'")
    return model.find_all(queries)


def _download(path: Path, name: str) -> Response:
    disposition = f"attachment; filename*=utf-8''{quote(name + path.suffix, errors='replace')}"
    headers = {"Content-Disposition": disposition}
    return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
