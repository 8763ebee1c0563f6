"""A Redis for one installation, on a socket in a folder that only its user can enter."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from rulemill.config import Config, load_config
from rulemill.core.errors import InputError
from rulemill.core.state import digest
from rulemill.jobs.children import when_input_ends

_LONGEST_SOCKET_PATH = 100


def socket_path(config: Config) -> Path:
    home = config.private_home().resolve()
    path = home / "run" / "redis.sock"
    if len(bytes(path)) > _LONGEST_SOCKET_PATH:
        path = Path(tempfile.gettempdir(), f"rulemill-{digest(str(home))}", path.name)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    folder = path.parent.lstat()
    if folder.st_uid != os.getuid() or folder.st_mode & 0o077:
        raise InputError(f"{path.parent} is open to other users. Remove it, or set RULEMILL_REDIS_URL.")
    return path


def serve_until_input_ends(path: Path) -> None:
    """Input ends when the parent does, however it dies."""
    path.unlink(missing_ok=True)
    program = shutil.which("redis-server")
    if program and is_recent(
        subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    ):
        options = ["--port", "0", "--unixsocket", str(path), "--save", "", "--dir", str(path.parent)]
        server = subprocess.Popen([program, *options], stdout=subprocess.DEVNULL)
        when_input_ends(server.terminate)
        server.wait()
    else:
        embedded = _embedded_server(path)
        when_input_ends(embedded.shutdown)
        embedded.serve_forever()


def is_recent(version: str) -> bool:
    """RQ waits for jobs with BLMOVE, which came with Redis 6.2."""
    return tuple(map(int, re.findall(r"\d+", version)[:2])) >= (6, 2)


def _embedded_server(path: Path) -> Any:
    from fakeredis import TcpFakeServer  # noqa: PLC0415 - every command imports this module for the socket's path

    class UnixServer(TcpFakeServer):
        address_family = socket.AF_UNIX
        request_queue_size = 128

        def get_request(self) -> tuple[socket.socket, tuple[str, int]]:
            # Clients are told apart by their address, and those of a Unix socket have none.
            return self.socket.accept()[0], ("client", next(self.client_ids))

    return UnixServer(str(path))  # type: ignore[arg-type]


if __name__ == "__main__":
    serve_until_input_ends(socket_path(load_config()))
