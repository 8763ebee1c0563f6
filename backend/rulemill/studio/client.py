"""HTTP to the one configured Label Studio: both kinds of token, retries, and errors in plain words."""

from collections.abc import Callable
from typing import Any

import httpx
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from rulemill.config import Config
from rulemill.core.errors import InputError

_TIMEOUT = httpx.Timeout(120, connect=5)
_REFUSED_TOKEN = (
    "Label Studio refused LABEL_STUDIO_API_KEY (401). Copy a personal access token from Account & Settings. "
    "A legacy token works only if the organisation allows those (Organization > API Tokens Settings)."
)


class StudioError(InputError):
    def __init__(self, message: str, status: int | None = None, *, repeatable: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.repeatable = repeatable


class NotFoundError(StudioError):
    """Label Studio itself says so; a proxy's error page does not count."""


class Client:
    """`checkpoint` is called before each request and after its answer, and may raise to end the work."""

    def __init__(
        self,
        config: Config,
        transport: httpx.BaseTransport | None = None,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        if config.studio_key is None:
            raise InputError("Set LABEL_STUDIO_API_KEY to a token from Label Studio's Account & Settings page.")
        self._key = config.studio_key.get_secret_value().strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("LABEL_STUDIO_API_KEY holds characters that no token has. Copy it again.")
        self.url = config.studio_url
        self._http = httpx.Client(
            base_url=self.url,
            timeout=_TIMEOUT,
            transport=transport,
            # A proxy from the environment could read the key in plain HTTP.
            mounts={"http://": None},
            event_hooks={moment: [lambda _: checkpoint()] for moment in ("request", "response")},
        )
        self._is_personal_token = self._key.count(".") == 2
        self._authorization = "" if self._is_personal_token else f"Token {self._key}"

    def get(self, path: str, **params: Any) -> Any:
        return self.call("GET", path, params=params)

    def call(self, method: str, path: str, body: Any = None, *, params: dict[str, Any] | None = None) -> Any:
        return self.decode(self.send(method, path, json=body, params=params))

    def decode(self, response: httpx.Response) -> Any:
        try:
            return response.json() if response.content else None
        except ValueError:
            raise StudioError(f"{self.url} did not answer with JSON. Is LABEL_STUDIO_URL right?") from None

    @retry(
        retry=retry_if_exception(lambda error: isinstance(error, StudioError) and error.repeatable),
        stop=stop_after_attempt(3),
        wait=wait_exponential(multiplier=0.25),
        reraise=True,
    )
    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        # A POST that failed may still have taken effect. The next run looks before it creates anything.
        is_idempotent = method != "POST"
        try:
            response = self._authorized(method, path, **options)
        except httpx.HTTPError as error:
            message = (
                f"Label Studio does not answer at {self.url} ({error}). Is it running, and is LABEL_STUDIO_URL right?"
            )
            raise StudioError(message, repeatable=is_idempotent) from None
        if response.is_success:
            return response
        status, detail = response.status_code, _detail(response)
        if status == 401:
            raise StudioError(_REFUSED_TOKEN, status)
        message = f"Label Studio answered {status} to {method} {path}: {detail or response.reason_phrase}"
        if status == 404 and detail:
            raise NotFoundError(message, status)
        raise StudioError(message, status, repeatable=status == 429 or (status >= 500 and is_idempotent))

    def _authorized(self, method: str, path: str, **options: Any) -> httpx.Response:
        if self._authorization:
            response = self._http.request(method, path, headers={"Authorization": self._authorization}, **options)
            if response.status_code != 401 or not self._is_personal_token:
                return response
        # A personal token only buys access tokens, which last five minutes.
        exchange = self._http.post("/api/token/refresh/", json={"refresh": self._key})
        if not exchange.is_success:
            return exchange
        self._authorization = f"Bearer {self.decode(exchange)['access']}"
        return self._http.request(method, path, headers={"Authorization": self._authorization}, **options)


def _detail(response: httpx.Response) -> str:
    try:
        body = response.json()
        return str(body.get("validation_errors") or body["detail"])[:500]
    except (ValueError, KeyError, AttributeError):
        return ""
