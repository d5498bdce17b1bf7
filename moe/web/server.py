"""The web server: the page, the API and its description."""

import logging
import mimetypes
import socket
import webbrowser
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from experts.text.normalisation import readable
from moe.dictionary import ReverseDictionary
from moe.errors import MoeError
from moe.exchange.feedback import Feedback
from moe.web.api import routes
from moe.web.guard import Guard, is_loopback
from moe.web.schemas import MAX_REQUEST_BYTES

log = logging.getLogger("moe")

_PAGE = Path(__file__).parent / "page"


def create_app(
    model: ReverseDictionary, feedback: Path | None = None, host: str = "127.0.0.1"
) -> FastAPI:
    """With no file for `feedback`, it is read-only."""
    app = FastAPI(
        title="Morphemoe",
        summary="A reverse dictionary: describe a concept and get its term.",
        version=version("morphemoe"),
        docs_url=None,  # these pages load their scripts from elsewhere
        redoc_url=None,
        max_body_size=MAX_REQUEST_BYTES,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys((MoeError, OSError, RequestValidationError), _refusal),
    )
    app.add_middleware(Guard, host=host)
    app.include_router(routes(model, Feedback(feedback) if feedback else None))
    # Windows' registry may give .js another type, which browsers then refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=_PAGE, html=True))
    return app


async def _refusal(request: Request, error: Exception) -> JSONResponse:
    code, detail = 400 if isinstance(error, MoeError) else 500, str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        code, detail = 422, f"{first['loc'][-1]}: {first['msg']}"
    return JSONResponse({"detail": readable(detail.encode(errors="replace").decode())[:500]}, code)


def run(
    folder: Path | None,
    host: str,
    port: int,
    *,
    feedback: Path | None,
    allow_edits: bool,
    browser: bool,
    device: str,
) -> None:
    """Serve until interrupted. The port is taken first, as a model is slow to load."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise MoeError(
            f"cannot listen on {host}:{port} ({error}); choose another --port"
        ) from error
    with listener:
        model = ReverseDictionary.load(folder, device)
        if is_loopback(host) or allow_edits:
            feedback = feedback or Path(f"{folder.resolve() if folder else 'sample'}.feedback.csv")
            log.info("Marked answers go to %s", feedback)
        else:
            feedback = None
        if not is_loopback(host):
            rights = "read and change" if allow_edits else "read"
            log.warning("Anyone who can reach this address can %s the glossary.", rights)
        app = create_app(model, feedback, host)
        for own in (*map(model.pair, model.pairs), model):  # loads what is lazy
            own.find(own.concepts[0].term + " " + own.concepts[-1].term)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
        print(address, flush=True)
        log.info("Open that address in a browser. Ctrl+C stops the server.")
        if browser:
            webbrowser.open(address)
        config = uvicorn.Config(app, log_level="warning", access_log=False, proxy_headers=False)
        uvicorn.Server(config).run([listener])
