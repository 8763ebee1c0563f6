import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemill.config import Config
from rulemill.jobs.rule_edits import RuleEditor
from rulemill.jobs.service import Service
from rulemill.jobs.workshop import Workshop
from rulemill.resources import label_config
from rulemill.web.app import create_app
from tests.support.stores import add_project, train
from tests.support.studio import picked, reasons

SECRET = "a-password-for-tests"
ROUTES = [
    "GET /",
    "GET /status",
    "GET /metrics",
    "GET /versions",
    "POST /setup",
    "POST /predict",
    "POST /webhook",
    "POST /train",
]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Without any Redis, which no route may depend on."""
    shop = Workshop(Config(home=tmp_path_factory.mktemp("home"), secret=SECRET))
    add_project(shop.store, 1)
    shop.store.projects.update(add_project(shop.store, 2, labelled=0, size=0), title="<script>alert(1)</script>")
    RuleEditor(shop.store, shop.scheduler, 1).add(None, "pattern", ["want ... money back"], "Refund")
    train(shop)
    return Service(shop.config)


@pytest.fixture(scope="module")
def web(service):
    return create_app(service, on_loopback=True).test_client()


def predict(web, *texts, project="1.100", config=None):
    tasks = [{"id": 900 + place, "data": {"text": text}} for place, text in enumerate(texts)]
    return web.post(
        "/predict", json={"project": project, "label_config": config or label_config("topics"), "tasks": tasks}
    ).json["results"]


def test_every_task_gets_one_entry_under_the_version_from_setup(web):
    ruled, modelled, *passed_over = results = predict(
        web, "😀 I want all my money back", "My password is wrong", "", 42, None
    )

    assert {each["model_version"] for each in results} == {
        web.post("/setup", json={"project": "1.100"}).json["model_version"]
    }
    assert all(isinstance(each["score"], float) and 0 <= each["score"] <= 1 for each in results)
    assert (picked(ruled), reasons(ruled)) == (["Refund"], {"Pattern: want ... money back"})
    assert [(each["value"]["start"], each["value"]["text"]) for each in ruled["result"][1:]] == [
        (4, "want"),
        (16, "money back"),
    ]
    assert (picked(modelled), reasons(modelled)) == (["Account"], {"Weighed most for the model"})
    assert [each["result"] for each in passed_over] == [[], [], []]


@pytest.mark.parametrize("project", ["2.100", "3.100", "1.999"], ids=["untrained", "unknown", "recreated"])
def test_projects_share_nothing(web, project):
    assert predict(web, "I want my money back", project=project)[0]["result"] == []


def test_a_label_that_was_just_removed_is_not_predicted(web):
    config = label_config("topics").replace('"Refund"', '"Other"')
    assert predict(web, "I want my money back", config=config)[0]["result"] == []


@pytest.mark.parametrize(
    "action", ["START_TRAINING", "ANNOTATION_CREATED", "ANNOTATIONS_DELETED", "TASKS_CREATED", "PROJECT_UPDATED"]
)
def test_a_webhook_is_answered_even_without_redis(web, action):
    assert web.post("/webhook", json={"action": action, "project": {"id": 1}}).status_code == 200
    assert web.post("/webhook", json={"action": action}, headers={"Rulemill-Project": "1"}).status_code == 200


@pytest.mark.parametrize("route", ROUTES)
def test_beyond_loopback_every_route_but_health_needs_the_password(service, route):
    exposed = create_app(service, on_loopback=False).test_client()
    method, path = route.split()
    assert exposed.open(path, method=method).status_code == 401
    assert exposed.open(path, method=method, auth=("any", "wröng")).status_code == 401
    assert exposed.open(path, method=method, auth=("any", SECRET)).status_code in (200, 400)
    assert exposed.get("/health").json == {"status": "UP"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://page.invalid"},
        {"Origin": "null"},
        {"Host": "rebound.invalid"},
        {"X-Forwarded-For": "a proxy"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_a_page_on_another_origin_cannot_use_a_loopback_server(web, headers):
    assert web.get("/status", headers=headers).status_code in (401, 403)
    assert web.post("/train", json={"project": "1"}, headers=headers).status_code in (401, 403)


def test_a_proxy_that_adds_no_header_is_told_by_its_protocol(web):
    assert web.get("/status", environ_overrides={"SERVER_PROTOCOL": "HTTP/1.0"}).status_code == 401


def test_pages_hold_no_secret_and_no_users_markup(web):
    pages = "".join(web.get(path).text for path in ("/", "/metrics"))
    assert "&lt;script&gt;" in pages
    assert "<script>" not in pages
    assert SECRET not in pages + web.get("/status").text
    assert "Redis does not answer" in pages


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (json.dumps({"project": "1", "tasks": [{}] * 50_001}), 400, "at most 50000"),
        (b'{"project": "one", "tasks": []}', 400, "project"),
        (b'{"project": "1", "tasks": [], "label_config": "<!DOCTYPE a><a/>"}', 400, "DOCTYPE"),
    ],
    ids=["tasks", "project", "entities"],
)
def test_input_past_a_limit_gets_a_4xx_that_names_it(web, body, status, cause):
    response = web.post("/predict", data=body)
    assert (response.status_code, cause in response.json["error"]) == (status, True)


KEYS = st.sampled_from(
    ["project", "id", "tasks", "data", "text", "label_config", "extra_params", "action", "alpha", "language"]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from(["1", "1.100", 1, label_config("topics")]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)
TASKS = st.lists(
    st.fixed_dictionaries(
        {"data": st.fixed_dictionaries({"text": VALUES})},
        optional={"id": st.integers(), "is_labeled": st.booleans(), "annotations": VALUES, "predictions": VALUES},
    ),
    max_size=3,
)
BODIES = VALUES | st.fixed_dictionaries(
    {"project": st.just("1.100"), "tasks": TASKS}, optional={"extra_params": VALUES}
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(ROUTES[3:]), BODIES.map(json.dumps) | st.binary())
def test_no_request_causes_a_500(web, route, body):
    method, path = route.split()
    assert web.open(path, method=method, data=body).status_code in (200, 400)


def test_the_last_model_is_served_while_the_database_hangs(postgres, tmp_path):
    shop = Workshop(Config(home=tmp_path, database_url=postgres.new_database()))
    add_project(shop.store)
    train(shop)
    web = create_app(Service(shop.config), on_loopback=True).test_client()
    before = predict(web, "My password is wrong")

    with ThreadPoolExecutor() as caller, postgres.frozen():
        assert caller.submit(predict, web, "My password is wrong").result(timeout=30) == before

    assert picked(before[0]) == ["Account"]
    assert web.get("/status").status_code == 200
