"""Breaks each link in turn."""

import shutil

import pytest

from rulemill.jobs.doctor import examine
from rulemill.jobs.installation import Installation
from rulemill.studio import local
from tests.support.installation import Installation as Commands
from tests.support.servers import eventually
from tests.support.studio import RealStudio


def failures(commands, project_id=None, url=None, **changes):
    site = Installation(commands.config().model_validate(commands.config().model_dump() | changes))
    return {finding.check: finding.fix for finding in examine(site, project_id, url or commands.url) if finding.fix}


def test_a_project_that_is_well_and_then_broken_in_each_way(rulemill, connected, redis_server, tmp_path):
    project = connected(labelled=10, size=20)
    eventually(lambda: not failures(rulemill, project.id))
    assert "FAIL" not in rulemill.run("doctor", project.id).stdout
    nowhere = f"127.0.0.1:{local.free_port()}"

    def only_fix(**changes):
        [fix] = failures(rulemill, project.id, **changes).values()
        return fix

    assert "personal access token" in only_fix(studio_key="wrong")
    assert "LABEL_STUDIO_URL" in only_fix(studio_url=f"http://{nowhere}")
    assert "RULEMILL_REDIS_URL" in only_fix(redis_url=f"redis://{nowhere}")
    assert "rulemill worker" in only_fix(redis_url=redis_server.url)

    project.call("PATCH", f"/api/webhooks/{project.webhooks()[0]['id']}/", {"headers": {}})
    assert "rulemill connect" in only_fix()
    project.update(show_collab_predictions=False)
    assert "Settings > Annotation" in rulemill.run("doctor", project.id, status=1).stdout
    rulemill.run("connect", project.id)
    assert not failures(rulemill, project.id)


def test_a_stopped_server_and_a_missing_encoder(studio, new_project, tmp_path):
    commands, project = Commands(tmp_path, studio), new_project(size=3)
    assert "Label Studio cannot reach Rulemill" in commands.run("connect", project.id, status=2).stderr
    with commands.serving("--no-worker"):
        commands.run("connect", project.id)
    store = Installation(commands.config()).store
    store.projects.update(store.projects.get(project.id), encoder=str(tmp_path / "no-model"))

    found = failures(commands, project.id)

    assert "--host 0.0.0.0" in found[f"Label Studio reaches Rulemill at {commands.url}"]
    assert "not downloaded" in found[f"The encoder {tmp_path / 'no-model'} works"]


def test_a_host_name_without_a_dot(rulemill, new_project):
    project = new_project(size=1)
    assert (
        "backend.internal"
        in rulemill.run("connect", project.id, "--backend-url", "http://backend:9090", status=2).stderr
    )
    assert project.backends() == []


@pytest.mark.parametrize("guard", ["ML_BLOCK_LOCAL_IP", "SSRF_PROTECTION_ENABLED"])
def test_label_studios_guards_against_local_addresses(rulemill, studio, new_project, tmp_path, guard):
    project = new_project(size=1)
    shutil.copytree(studio.data, tmp_path / "copy")  # A new one would take a minute to start.
    with local.running(tmp_path / "copy", local.free_port(), {guard: "true"}) as url:
        found = failures(rulemill, project.id, studio_url=url)
        assert RealStudio(url, tmp_path / "copy").call("GET", "/api/webhooks/", project=project.id) == []
    assert [fix for fix in found.values() if "Start Label Studio" in fix] == [f"Start Label Studio with {guard}=false."]
