"""A Label Studio on loopback with its outbound calls off, in an environment of its own."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from rulemill.core.errors import InputError

REQUIREMENT = "label-studio==1.23.*"
HOST = "127.0.0.1"

_START_SECONDS = 600
_OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
    # Its tips have no switch. With a proxy that is no address, any call beyond loopback fails before it is made.
    "https_proxy": "off://",
    "http_proxy": "off://",
    "no_proxy": f"{HOST},localhost",
}


@dataclass(frozen=True)
class Login:
    email: str = "demo@example.com"
    password: str = field(default_factory=lambda: secrets.token_urlsafe(9), repr=False)
    token: str = field(default_factory=lambda: secrets.token_hex(20), repr=False)


def environment_folder() -> Path:
    return user_cache_path("rulemill") / "label-studio-1.23"


def is_installed() -> bool:
    return (environment_folder() / "installed").exists()


def install() -> Path:
    """The program. It pins releases of RQ and NumPy that Rulemill has outgrown, so it cannot share an environment."""
    folder = environment_folder()
    if not is_installed():
        uv, python = shutil.which("uv"), str(folder / "bin" / "python")
        installer = [uv, "pip", "install", "--python", python] if uv else [python, "-m", "pip", "install"]
        create = [sys.executable, "-m", "venv", "--clear", *(["--without-pip"] if uv else []), str(folder)]
        for command in (create, [*installer, "--quiet", REQUIREMENT]):
            if subprocess.run(command, cwd=folder.anchor, check=False).returncode:
                raise InputError(f"Installing {REQUIREMENT} into {folder} failed; the cause is printed above.")
        (folder / "installed").touch()
    return folder / "bin" / "label-studio"


def free_port(preferred: int = 0) -> int:
    with suppress(OSError), socket.create_server((HOST, preferred)) as probe:
        return probe.getsockname()[1]
    return free_port()


def login_for(data: Path) -> Login:
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data / "login.json"
    if not path.exists():
        path.write_text(json.dumps(asdict(Login())))
    return Login(**json.loads(path.read_text()))


@contextmanager
def running(data: Path, port: int, overrides: Mapping[str, str] | None = None) -> Iterator[str]:
    """Yields its URL once it answers."""
    login, url = login_for(data), f"http://{HOST}:{port}"
    # It reads these names without the prefix too, and must not take up the settings of another installation.
    foreign = ("LABEL_STUDIO_", "HEARTEX_", "POSTGRE_", "DJANGO_", "REDIS_", "PYTHON")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | _OFFLINE
    environment |= {
        "LABEL_STUDIO_USERNAME": login.email,
        "LABEL_STUDIO_PASSWORD": login.password,
        "LABEL_STUDIO_USER_TOKEN": login.token,
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
        "LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK": "true",
        "LABEL_STUDIO_BASE_DATA_DIR": str(data),
        "LABEL_STUDIO_HOST": url,
        "XDG_CONFIG_HOME": str(data / "config"),
        "XDG_DATA_HOME": str(data / "share"),
        "ML_BLOCK_LOCAL_IP": "false",
        "SSRF_PROTECTION_ENABLED": "false",
        **(overrides or {}),
    }
    command = [
        str(install()),
        "start",
        "--no-browser",
        "--internal-host",
        HOST,
        "--port",
        str(port),
        "--data-dir",
        str(data),
    ]
    with (data / "log").open("wb") as log:
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        _wait_until_up(process, url, data / "log")
        yield url
    finally:
        process.terminate()
        process.wait()


def _wait_until_up(process: subprocess.Popen, url: str, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            httpx.get(f"{url}/health", trust_env=False).raise_for_status()
            return
        time.sleep(0.5)
    raise InputError(f"Label Studio did not start. Its log is {log}.")
