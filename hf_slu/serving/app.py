"""The HTTP interface."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field, model_validator

from hf_slu.core.errors import SLUError

from .inference import load
from .rasa import as_rasa

MAX_BODY_BYTES, MAX_TEXTS, MAX_CHARACTERS = 2**20, 1000, 2000
_PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; connect-src 'self'"

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]


class ParseRequest(BaseModel):
    """Either one `text`, or a list of `texts`."""

    text: Text | None = None
    texts: Annotated[list[Text], Field(max_length=MAX_TEXTS, fail_fast=True)] | None = None
    scope_threshold: Annotated[float, Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def has_one_input(self) -> "ParseRequest":
        if (self.text is None) == (self.texts is None):
            raise ValueError('give either "text" or "texts"')
        return self


class RasaRequest(BaseModel):
    text: Text


# These describe the answers in OpenAPI. Checking each answer against them would cost more than the parse.
class Slot(BaseModel):
    slot: str
    start: int
    end: int
    value: str
    confidence: float
    role: str | None = None
    group: str | None = None
    canonical: str | None = None


class RankedIntent(BaseModel):
    intent: str
    confidence: float


class Record(BaseModel):
    text: str
    intent: str | None
    slots: list[Slot]
    confidence: float
    intent_ranking: list[RankedIntent]
    in_scope: bool
    scope_score: float


class _BodyLimit:
    """Refuses a body by its stated length or, if it comes in chunks, as soon as they add up to too much."""

    def __init__(self, app: Callable[..., Awaitable[None]]) -> None:
        self.app = app

    async def __call__(self, scope: dict[str, Any], receive: Callable[[], Awaitable[Any]], send: Any) -> None:
        stated, received = dict(scope.get("headers", ())).get(b"content-length", b"0"), 0

        async def counted() -> Any:
            nonlocal received
            if int(stated) <= MAX_BODY_BYTES:
                message = await receive()
                if (received := received + len(message.get("body", b""))) <= MAX_BODY_BYTES:
                    return message
            raise HTTPException(413, f"The request is over the limit of {MAX_BODY_BYTES:,} bytes.")

        await self.app(scope, counted, send)


def create_app(model: Any) -> FastAPI:
    """Return the ASGI app of a model: a folder, a Hub id or a loaded one."""
    parse, page = load(model), Path(__file__).with_name("page.html").read_text("utf-8")
    one_at_a_time = CapacityLimiter(1)
    # The stock documentation pages would load scripts from other hosts.
    app = FastAPI(title="hf-slu", version=version("hf-slu"), docs_url=None, redoc_url=None)
    app.add_middleware(_BodyLimit)

    @app.post("/parse", response_model=Record | list[Record])
    async def parse_texts(request: ParseRequest) -> JSONResponse:
        """Return the record of a text, or a list of records in the order of the texts."""
        if request.texts is None:  # handing one text to a thread would take longer than parsing it
            return JSONResponse(parse(request.text, request.scope_threshold))
        records = await to_thread.run_sync(parse, request.texts, request.scope_threshold, limiter=one_at_a_time)
        return JSONResponse(records)

    @app.post("/model/parse")
    async def parse_for_rasa(request: RasaRequest) -> JSONResponse:
        """Answer as Rasa expects of an outside NLU server. A text out of scope gets the intent `nlu_fallback`."""
        return JSONResponse(as_rasa(parse(request.text)))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def try_it() -> HTMLResponse:
        return HTMLResponse(page, headers={"Content-Security-Policy": _PAGE_POLICY})

    @app.exception_handler(SLUError)
    async def unreadable(request: Request, error: SLUError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        """The stock answer repeats the input, which may be large or not even valid Unicode."""
        return JSONResponse(
            {"detail": [{key: one[key] for key in ("loc", "msg", "type")} for one in error.errors()[:5]]}, 422
        )

    return app
