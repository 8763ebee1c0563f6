import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from rulemill.config import Config, load_config
from rulemill.core.errors import InputError
from rulemill.studio.api import Studio
from rulemill.studio.client import Client, NotFoundError, StudioError
from rulemill.studio.local import free_port


def client(answer, key="legacy"):
    calls = []

    def record(request):
        calls.append(request)
        return answer(request)

    return Client(Config(studio_url="http://studio.invalid", studio_key=key), httpx.MockTransport(record)), calls


def test_an_expired_access_token_is_renewed():
    issued = iter(["old", "new"])

    def answer(request):
        if request.url.path == "/api/token/refresh/":
            return httpx.Response(200, json={"access": next(issued)})
        is_valid = request.headers["Authorization"] == ("Bearer old" if request.url.path == "/first" else "Bearer new")
        return httpx.Response(200 if is_valid else 401, json={})

    studio, calls = client(answer, key="a.b.c")
    assert (studio.get("/first"), studio.get("/second")) == ({}, {})
    assert len(calls) == 5


def test_a_refused_token_is_explained_and_not_shown():
    studio, _ = client(lambda _: httpx.Response(401), key="very-secret")
    with pytest.raises(StudioError, match="personal access token") as raised:
        studio.get("/api/projects")
    assert "very-secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("method", "status", "tries"), [("GET", 500, 3), ("POST", 500, 1), ("POST", 429, 3), ("GET", 400, 1)]
)
def test_only_what_is_safe_is_repeated(method, status, tries):
    studio, calls = client(lambda _: httpx.Response(status))
    with pytest.raises(StudioError, match=str(status)):
        studio.call(method, "/api/tasks")
    assert len(calls) == tries


def test_a_proxys_404_does_not_mean_that_a_project_is_gone():
    studio, _ = client(lambda _: httpx.Response(404, text="<h1>No such site</h1>"))
    with pytest.raises(StudioError) as raised:
        studio.get("/api/projects/1/")
    assert not isinstance(raised.value, NotFoundError)


@pytest.mark.parametrize(
    "url",
    [
        "http://other.invalid/data/a",
        "//other.invalid/data/a",
        "/api/users",
        "/data/../api/users",
        "/data/%2e%2e/api",
        "http://studio.invalid.other.invalid/data/a",
    ],
)
def test_no_url_in_task_data_is_fetched_but_label_studios_files(url):
    studio, calls = client(lambda _: httpx.Response(200, text="content"))
    assert Studio(studio).file_text(1, url) == ""
    assert calls == []


def test_a_local_file_is_asked_of_the_configured_host_whichever_its_url_names():
    studio, calls = client(lambda _: httpx.Response(200, text="content"))
    assert Studio(studio).file_text(1, "https://public.invalid/data/local-files/?d=a.txt") == "content"
    assert [str(call.url) for call in calls] == ["http://studio.invalid/data/local-files/?d=a.txt"]


def test_no_proxy_sees_the_key_in_plain_http(monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        studio = Client(Config(studio_url=f"http://127.0.0.1:{server.server_port}", studio_key="legacy"))
        with pytest.raises(StudioError, match="answered 501"):
            studio.call("POST", "/api/tasks")


def test_a_password_in_the_url_is_refused_and_not_shown(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_URL", "http://someone:very-secret@studio.invalid")
    with pytest.raises(InputError, match=r"LABEL_STUDIO_URL .* user and password") as raised:
        load_config()
    assert "very-secret" not in str(raised.value)


def test_a_redirect_is_not_followed():
    studio, calls = client(lambda _: httpx.Response(303, headers={"Location": "http://other.invalid/"}))
    assert Studio(studio).file_text(1, "s3://bucket/a.txt") == ""
    assert [call.url.host for call in calls] == ["studio.invalid"]


def test_an_import_that_lost_its_annotations_is_made_again():
    counts = iter([0, 1])

    def answer(request):
        is_import = request.url.path.endswith("/import")
        return httpx.Response(
            201, json={"task_ids": [7], "annotation_count": next(counts), "prediction_count": 0} if is_import else {}
        )

    studio, calls = client(answer)
    Studio(studio).import_tasks(1, [{"data": {}, "annotations": [{"result": []}]}])
    assert [call.url.path.rpartition("/")[2] for call in calls] == ["import", "actions", "import"]
