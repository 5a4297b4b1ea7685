"""Just enough of Marionette, Firefox's own protocol, since Playwright cannot drive Debian's."""

import contextlib
import json
import socket
import subprocess
import time

PATIENCE = 90  # seconds
PREFERENCES = {"marionette.port": 0}  # 0 is any free port


@contextlib.contextmanager
def firefox(program, profile):
    """Start Firefox with a new profile, and yield a function that sends it a command."""
    lines = [f"user_pref({json.dumps(key)}, {json.dumps(to)});" for key, to in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet) as process:
        try:
            port = profile / "MarionetteActivePort"
            wait_until(lambda: port.exists() and port.read_text())
            address = ("127.0.0.1", int(port.read_text()))
            with (
                socket.create_connection(address, PATIENCE) as line,
                line.makefile("rb") as answers,
            ):

                def send(name, **arguments):
                    message = json.dumps([0, 1, f"WebDriver:{name}", arguments])
                    line.sendall(f"{len(message)}:{message}".encode())
                    _, _, error, result = _read(answers)
                    assert error is None, error
                    return result.get("value")

                _read(answers)  # its greeting
                send("NewSession")
                yield send
        finally:
            process.kill()


def wait_until(is_done):
    deadline = time.monotonic() + PATIENCE
    while not is_done():
        assert time.monotonic() < deadline, "Firefox took too long"
        time.sleep(0.05)


def _read(answers):
    """A message is its length, a colon and that much JSON."""
    length = b""
    while (letter := answers.read(1)) not in (b":", b""):
        length += letter
    return json.loads(answers.read(int(length)))
