"""The server under load, its refusals, and edits: python -m benchmarks.serving"""

import http.client
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil

from benchmarks.models import trained
from benchmarks.processes import measure_command
from benchmarks.reporting import print_table, save_results
from benchmarks.tasks import descriptions
from moe import Edit, ReverseDictionary

_CLIENTS, _SECONDS, _ALONE = 16, 150, 100

# Model-written entries from outside physics, each with another wording to find it by.
_NEW = [
    ("бджоловоз", "причіп, яким пасічник перевозить вулики", "на чому возять вулики"),
    ("глінтвейн", "гаряче вино з корицею та гвоздикою", "напій із підігрітого вина й кориці"),
    ("кептар", "гуцульська хутряна безрукавка", "безрукавка з хутра у гуцулів"),
    ("спінор Вейля", "двокомпонентне поле безмасового ферміона", "чим описують ферміон без маси"),
    ("мемристор", "елемент, опір якого пам'ятає протеклий заряд", "резистор із пам'яттю заряду"),
]


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)

    def __call__(self, method: str, path: str, body: Any = None, **query: str) -> tuple[int, float]:
        """The status, and the milliseconds that it took."""
        started, raw = time.perf_counter(), isinstance(body, bytes)
        headers = {"Content-Type": "application/" + ("octet-stream" if raw else "json")}
        content = body if raw or body is None else json.dumps(body)
        with suppress(BrokenPipeError):  # a refusal may come before the body is sent
            self.connection.request(method, f"/api/{path}?{urlencode(query)}", content, headers)
        with closing(self.connection.getresponse()) as response:
            response.read()
        return response.status, 1000 * (time.perf_counter() - started)


@contextmanager
def serving(folder: Path) -> Iterator[tuple[int, psutil.Process]]:
    command = [
        sys.executable,
        "-m",
        "moe",
        "serve",
        "--model",
        str(folder),
        "--port",
        "0",
        "--quiet",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield int(urlsplit(server.stdout.readline()).port or 0), psutil.Process(server.pid)
        finally:
            server.terminate()


def under_load(port: int, server: psutil.Process, queries: Sequence[str]) -> dict[str, Any]:
    """Of 20 requests, 17 find, and one each coins, judges and marks. No text comes twice."""
    numbers, end = count(), time.monotonic() + _SECONDS

    def ask(client: Client, i: int) -> tuple[int, float]:
        text = f"{queries[i % len(queries)]} {i}"
        if i % 20 == 1:
            return client("POST", "judge", {"terms": ["маса", "ваговість"], "definition": text})
        if i % 20 == 2:
            return client("PUT", "feedback", {"term": "маса", "description": text})
        return client("GET", "find" if i % 20 else "coin", q=text)

    def work(client: Client) -> list[tuple[int, float]]:
        done = []
        while time.monotonic() < end:
            done.append(ask(client, next(numbers)))
        return done

    with ThreadPoolExecutor(_CLIENTS) as pool:
        working, sizes = [pool.submit(work, Client(port)) for _ in range(_CLIENTS)], []
        for _ in range(10):
            time.sleep(_SECONDS / 10)
            sizes.append(server.memory_info())
        done = [own for future in working for own in future.result()]
    return {
        "requests": len(done),
        "errors": sum(status >= 300 for status, _ in done),
        "median ms under load": round(float(np.median([ms for _, ms in done]))),
        "own MB, every 15 s": [round((own.rss - getattr(own, "shared", 0)) / 1e6) for own in sizes],
        "with mapped files, MB": [round(own.rss / 1e6) for own in sizes],
    }


def timed(call: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def measure(folder: Path, queries: Sequence[str]) -> dict[str, Any]:
    with serving(folder) as (port, server):
        alone = [Client(port)("GET", "find", q=query)[1] for query in queries[:_ALONE]]
        results = {"find over HTTP, ms": round(float(np.median(alone)), 1)}
        results |= under_load(port, server, queries)
        refusals = [
            Client(port)("GET", "find", q="ж" * 2001),
            Client(port)("POST", "judge", {"definition": "a" * 200_000}),
            Client(port)("POST", "batch", b"a" * 3_000_000, format="csv"),
        ]
        assert [status for status, _ in refusals] == [422, 413, 413]
        results["slowest refusal, ms"] = round(max(ms for _, ms in refusals), 1)
        status, ms = Client(port)("POST", "entries", {"term": "глей", "definition": "липка глина"})
        assert status == 201
        results["add over HTTP, s"] = round(ms / 1000, 1)

    command = sys.executable, "-m", "moe", "remove", "глей", "--model", str(folder)
    results["moe remove, s"] = round(measure_command(*command)[0]["seconds"], 1)
    model = ReverseDictionary.load(folder)
    alone = [timed(model.find, query) for query in queries[:_ALONE]]
    results["find in Python, ms"] = round(1000 * float(np.median(alone)), 1)
    adding = [timed(model.add, Edit(term, definition)) for term, definition, _ in _NEW]
    results["add in Python, s"] = round(float(np.median(adding)), 1)
    firsts = sum(model.find(asked).results[0].term == term for term, _, asked in _NEW)
    return {**results, f"new entries found first, of {len(_NEW)}": firsts}


def main() -> None:
    task, results = descriptions(), {}
    for preset in task.presets:
        with TemporaryDirectory() as scratch:
            folder = shutil.copytree(trained(task, preset), Path(scratch, "model"))
            results[preset] = measure(folder, [query.description for query in task.queries])
    rows = [[name, *(str(own[name]) for own in results.values())] for name in results["fast"]]
    print_table(["", *results], rows)
    save_results("serving", results)


if __name__ == "__main__":
    main()
