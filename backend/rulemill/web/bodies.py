"""Reads requests within limits, so that none can use up the server's memory."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import abort, request
from pydantic import BaseModel
from werkzeug.wsgi import get_content_length

MAX_BODY_BYTES = 32 * 2**20
MAX_BODY_VALUES = 3_000_000
"""Counted as brackets and commas. Two bytes of JSON can make a value that takes a hundred in memory."""
_LARGE_BYTES = 2**20

Body = TypeVar("Body", bound=BaseModel)


def read_body(shape: type[Body]) -> Body:
    if (request.content_length or 0) > MAX_BODY_BYTES:
        abort(413, f"The body is over the limit of {MAX_BODY_BYTES // 2**20} MB. Send fewer tasks at a time.")
    body = request.get_data()
    if sum(map(body.count, b"[{,")) > MAX_BODY_VALUES:
        abort(413, f"The body is over the limit of {MAX_BODY_VALUES:,} values. Send fewer tasks at a time.")
    return shape.model_validate_json(body)


def large_in_turn(app: WSGIApplication) -> WSGIApplication:
    """Large requests share one thread, as the C library keeps for each thread the most memory that it ever used."""
    thread = ThreadPoolExecutor(1)

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if _LARGE_BYTES < (get_content_length(environ) or 0) <= MAX_BODY_BYTES:
            return thread.submit(app, environ, start_response).result()
        return app(environ, start_response)

    return answer
