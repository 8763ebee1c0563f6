"""A real Label Studio, used as people and their scripts use it. It shares no code with the product's client."""

import csv
import sys
import threading
from pathlib import Path

import httpx

from rulemill.resources import SAMPLE
from rulemill.studio import local


def comments():
    """The model-written sample, as (text, label)."""
    with SAMPLE.open(encoding="utf-8") as lines:
        return [(row["text"], row["label"]) for row in csv.DictReader(lines)]


def choice(control, *values, to="text"):
    return {"from_name": control, "to_name": to, "type": "choices", "value": {"choices": list(values)}}


def typed(control, text):
    return {"from_name": control, "to_name": "title", "type": "textarea", "value": {"text": [text]}}


def picked(prediction, control="label"):
    """What a prediction or annotation says for a control, or None."""
    values = [each["value"] for each in prediction["result"] if each["from_name"] == control]
    return next(iter(values[0].values())) if values else None


def reasons(prediction):
    return {each["meta"]["text"][0] for each in prediction["result"] if "meta" in each}


class RealStudio:
    def __init__(self, url, data):
        self.url, self.data, self.login = url, data, local.login_for(data)
        self.http = httpx.Client(base_url=url, headers={"Authorization": f"Token {self.login.token}"}, timeout=300)

    def call(self, method, path, body=None, **params):
        response = self.http.request(method, path, json=body, params=params)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text[:500]}"
        return response.json() if response.content else None

    def project(self, config, tasks=(), title="A test"):
        project = RealProject(self, self.call("POST", "/api/projects/", {"title": title, "label_config": config})["id"])
        if tasks:
            project.add(tasks)
        return project

    def personal_token(self):
        """Label Studio allows each user one, so an earlier one is revoked."""
        for old in self.call("GET", "/api/token/"):
            self.http.post("/api/token/blacklist/", json={"refresh": old["token"]})
        return self.call("POST", "/api/token/")["token"]

    def colleague(self, email):
        """The same Label Studio, as another member."""
        invitation = self.call("GET", "/api/invite")["invite_url"].removeprefix(self.url)
        with httpx.Client(base_url=self.url) as session:
            session.get(invitation)
            form = {
                "email": email,
                "password": self.login.password,
                "csrfmiddlewaretoken": session.cookies["csrftoken"],
            }
            session.post(invitation, data=form | {"how_find_us": "other"})
            token = session.get("/api/current-user/token").json()["token"]
        other = RealStudio(self.url, self.data)
        other.http.headers["Authorization"] = f"Token {token}"
        return other


class RealProject:
    def __init__(self, studio, project_id):
        self.studio, self.id = studio, project_id
        self.call = studio.call

    def settings(self):
        return self.call("GET", f"/api/projects/{self.id}/")

    def config(self):
        return self.settings()["label_config"]

    def update(self, **settings):
        self.call("PATCH", f"/api/projects/{self.id}/", settings)

    def delete(self):
        self.studio.http.delete(f"/api/projects/{self.id}/")

    def add(self, tasks):
        """Label Studio drops an import's annotations and predictions when its SQLite is busy; then try again."""
        tasks = list(tasks)
        made = self.call("POST", f"/api/projects/{self.id}/import", tasks, return_task_ids="true")
        if made["annotation_count"] + made["prediction_count"] or not any(
            task.get("annotations") or task.get("predictions") for task in tasks
        ):
            return made["task_ids"]
        self.act("delete_tasks", made["task_ids"])
        return self.add(tasks)

    def tasks(self, **params):
        return self.call("GET", "/api/tasks/", **{"project": self.id, "page_size": 5000, "fields": "all"} | params)[
            "tasks"
        ]

    def annotate(self, task_id, *results, **fields):
        return self.call("POST", f"/api/tasks/{task_id}/annotations/", {"result": results, "lead_time": 2.0} | fields)

    def next_task(self, tab=None):
        """What the label stream shows next: of all tasks, or of a tab as displayed."""
        body = {key: self.tabs()[tab]["data"][key] for key in ("filters", "ordering")} if tab else {}
        return self.call("POST", "/api/dm/actions", body, id="next_task", project=self.id)

    def act(self, action, task_ids, **fields):
        body = {"selectedItems": {"all": False, "included": list(task_ids)}} | fields
        return self.call("POST", "/api/dm/actions", body, id=action, project=self.id)

    def tabs(self):
        return {view["data"]["title"]: view for view in self.call("GET", "/api/dm/views/", project=self.id)}

    def on_tab(self, title):
        view = self.tabs().get(title)
        return self.tasks(view=view["id"]) if view else []

    def backends(self):
        return self.call("GET", "/api/ml/", project=self.id)

    def webhooks(self):
        return self.call("GET", "/api/webhooks/", project=self.id)

    def review(self):
        """Its review project, or None."""
        listed = self.call("GET", "/api/projects/", page_size=100, include="id,description")["results"]
        found = [each["id"] for each in listed if f"[rulemill {self.id}." in (each["description"] or "")]
        assert len(found) <= 1
        return ReviewProject(self.studio, found[0]) if found else None


class ReviewProject(RealProject):
    def open_cards(self, kind=None):
        """Best first."""
        cards = [
            card for card in self.tasks() if not card["annotations"] and kind in (None, card["data"]["card"]["kind"])
        ]
        assert all(card["predictions_score"] is not None for card in cards), "an import is under way"
        return sorted(cards, key=lambda card: card["predictions_score"])

    def answer(self, card, verdict="accept", label=None, **texts):
        """As the editor submits it: with what was pre-ticked."""
        results = [each for each in card["predictions"][0]["result"] if not (label and each["from_name"] == "label")]
        results += [choice("verdict", verdict, to="title"), *([choice("label", label, to="title")] if label else [])]
        return self.annotate(card["id"], *results, *(typed(control, text) for control, text in texts.items()))


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".tools/label-studio").resolve()
    with local.running(folder, local.free_port()) as address:
        (folder / "url").write_text(address)
        print(f"export TEST_STUDIO={folder}", flush=True)
        threading.Event().wait()
