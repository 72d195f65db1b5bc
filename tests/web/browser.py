"""Headless Chromium, driven through its debugging pipe, and a loopback server for its pages.

KEEPSAKE_WEB_BUILD names the build folder. CHROMIUM names the browser, if it is not `chromium`.
"""

import http.server
import json
import os
import select
import signal
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PATIENCE = 120
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe""".split()

NO_INDEXEDDB = "delete globalThis.indexedDB"


def blocked(storage):
    """A script that makes the storage behave as it does when a player blocks site data."""
    return f"""Object.defineProperty(globalThis, "{storage}",
        {{get() {{ throw new DOMException("Access is denied", "SecurityError"); }}}})"""


def thrown(event):
    details = event["exceptionDetails"]
    return details.get("exception", {}).get("description", details["text"])


class Pages(http.server.SimpleHTTPRequestHandler):
    def translate_path(self, path):
        built = Path(os.environ["KEEPSAKE_WEB_BUILD"], path.lstrip("/"))
        return str(built if built.is_file() else SOURCE / path.lstrip("/"))

    def log_message(self, *arguments):
        pass


class Browser:
    def __init__(self, profile):
        command = [os.environ.get("CHROMIUM", "chromium"), *FLAGS, f"--user-data-dir={profile}"]
        command.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.unread = b""
        self.calls = 0
        self.answers = {}

    def send(self, method, session=None, **parameters):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": parameters}
        if session:
            message["sessionId"] = session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        return self.calls

    def read(self):
        while b"\0" not in self.unread:
            is_ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
            more = os.read(self.process.stdout.fileno(), 1 << 20) if is_ready else b""
            if not more:
                raise RuntimeError("the browser does not answer")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def answer(self, call):
        while call not in self.answers:
            message = self.read()
            if message.get("method") == "Runtime.exceptionThrown":
                raise AssertionError(f"the page threw {thrown(message['params'])}")
            self.answers[message.get("id")] = message
        message = self.answers.pop(call)
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def call(self, method, session=None, **parameters):
        return self.answer(self.send(method, session, **parameters))

    def kill(self):
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()


class Tab:
    def __init__(self, browser, address, first_script):
        self.browser = browser
        self.address = address
        target = browser.call("Target.createTarget", url="about:blank")
        self.session = browser.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.call("Page.addScriptToEvaluateOnNewDocument", source=first_script)
        self.reload()

    def call(self, method, **parameters):
        return self.browser.call(method, self.session, **parameters)

    def reload(self):
        self.call("Page.navigate", url=self.address)
        self.wait_for("document.readyState == 'complete' && location.protocol != 'about:'")

    def start(self, script):
        options = {"awaitPromise": True, "returnByValue": True, "userGesture": True}
        return self.browser.send("Runtime.evaluate", self.session, expression=script, **options)

    def finish(self, started):
        answer = self.browser.answer(started)
        if "exceptionDetails" in answer:
            raise AssertionError(thrown(answer))
        return answer["result"].get("value")

    def run(self, script):
        return self.finish(self.start(script))

    def wait_for(self, condition):
        wait_until(lambda: self.run(condition), condition)

    def ask(self, verb, slot="save", **request):
        """Make a request of agent.c."""
        return self.run(f"ask({json.dumps({'do': verb, 'slot': slot, **request})})")

    def items(self):
        return self.run("({...localStorage})")


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"it never came true that {what}")
        time.sleep(0.02)


class BrowserTest(unittest.TestCase):
    """Each test has a new browser, with empty storage."""

    def setUp(self):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Pages)
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.origin = f"http://127.0.0.1:{server.server_port}"
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.start_browser()

    def start_browser(self):
        self.browser = Browser(self.folder / "profile")
        self.addCleanup(self.browser.kill)

    def tab(self, page="tests/web/agent.html", first_script=""):
        return Tab(self.browser, f"{self.origin}/{page}", first_script)

    def game(self, manifest, first_script=""):
        """An agent that has opened a manifest: an object, or the name of one in conf/."""
        tab = self.tab(first_script=first_script)
        if isinstance(manifest, str):
            self.expect(tab.ask("open", path=f"conf/{manifest}"), "ok")
        else:
            self.expect(tab.ask("open", text=json.dumps(manifest)), "ok")
        return tab

    def expect(self, reply, status, **members):
        self.assertEqual(reply["status"], status, reply["message"])
        self.assertEqual({name: reply[name] for name in members}, members)
        return reply
