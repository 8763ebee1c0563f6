"""The ways to get and start Rulemill, each in an environment of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.installation import Installation
from tests.support.servers import eventually, require
from tests.support.studio import RealProject, RealStudio, picked

ROOT = Path(__file__).parents[2]


def uv(*arguments):
    subprocess.run([require(shutil.which("uv"), "uv"), "--quiet", "--no-config", *map(str, arguments)], check=True)


def is_gone(process_group):
    try:
        os.killpg(process_group, 0)
    except ProcessLookupError:
        return True
    return False


def test_a_wheel_holds_all_that_it_needs(tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    uv("pip", "install", "--python", sys.executable, "--no-deps", "--target", tmp_path / "site", wheel)
    program = """
import rulemill.resources, rulemill.config, rulemill.store.store
print(rulemill.__file__, rulemill.resources.label_config("review"))
rulemill.store.store.Store(rulemill.config.load_config())
"""
    environment = Installation(tmp_path).environment(PYTHONPATH=str(tmp_path / "site"))
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, cwd=tmp_path, capture_output=True, text=True, check=True
    )

    assert done.stdout.startswith(str(tmp_path / "site"))
    source = ROOT / "backend" / "rulemill"
    shipped = [path.relative_to(source) for path in source.rglob("*.*") if "__pycache__" not in path.parts]
    assert [path for path in shipped if not (tmp_path / "site" / "rulemill" / path).exists()] == []


def test_label_studio_ml_starts_it(studio, new_project, tmp_path):
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", "--editable", f"{ROOT}[label-studio-ml]")
    commands, project = Installation(tmp_path, studio), new_project(labelled=30, size=40)
    environment = commands.environment(PATH=f"{tmp_path / 'env' / 'bin'}:{os.environ['PATH']}")
    start = [tmp_path / "env" / "bin" / "label-studio-ml", "start", "backend", "--port", str(commands.port)]
    with commands.log.open("wb") as log:
        server = subprocess.Popen(start, cwd=ROOT, env=environment, stdout=log, stderr=log, start_new_session=True)
    try:
        eventually(lambda: commands.is_up() or server.poll() is not None, seconds=180)
        commands.run("connect", project.id)
        store = eventually(lambda: picked(project.next_task()["predictions"][0]) and commands.json("status"), every=2)
        [shown] = project.next_task()["predictions"]
        assert shown["model_version"].startswith("rulemill-")
        assert store["workers"] == 3

        project.call("DELETE", f"/api/annotations/{project.tasks()[0]['annotations'][0]['id']}/")
        eventually(lambda: commands.json("status")["projects"][0]["labelled"] == 29)
        assert httpx.get(f"{commands.url}/metrics", headers={"Host": "other.invalid"}).status_code == 401

        calls = f"""
from rulemill.web.adapter import RulemillModel
model, data = RulemillModel(), {{"project": {{"id": {project.id}}}}}
assert model.fit("ANNOTATION_CREATED", data) == model.fit((), event="ANNOTATION_CREATED", data=data) == {{}}
model.project_id = "{project.id}"
assert model.predict([{{"data": {{"text": "a refund"}}}}], context=None, login=None)[0]["result"]
"""
        subprocess.run([tmp_path / "env" / "bin" / "python", "-c", calls], env=environment, check=True)
    finally:
        os.killpg(server.pid, signal.SIGKILL)


def test_the_demo_starts_twice_and_ctrl_c_stops_everything(studio, tmp_path):
    shutil.copytree(studio.data, tmp_path / "demo" / "label-studio")  # A new one would take a minute to start.
    commands, links = Installation(tmp_path), []
    for _ in range(2):
        commands.log.write_text("")
        demo = commands.start("demo", "--port", 0)
        try:
            shown = eventually(
                lambda demo=demo: (
                    (text := commands.log.read_text()) and ("Ctrl-C" in text or demo.poll() is not None) and text
                ),
                seconds=240,
            )
            url, project_id = re.search(r"Label texts: +(\S+)/projects/(\d+)", shown).groups()
            assert studio.login.password in shown
            project = RealProject(RealStudio(url, tmp_path / "demo" / "label-studio"), int(project_id))
            eventually(lambda project=project: project.review().open_cards("pattern"), seconds=180)
            links.append((project.id, project.review().id, project.settings()["task_number"], len(project.webhooks())))
            children = subprocess.run(["pgrep", "-P", str(demo.pid)], capture_output=True, text=True).stdout.split()
        finally:
            demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 0
        assert len(children) == 5, "Label Studio, Redis and three workers"
        assert all(is_gone(int(child)) for child in children)
        with pytest.raises(httpx.ConnectError):
            httpx.get(url)
    assert links[0] == links[1]
    assert links[0][2:] == (399, 1)
