"""The inspector as a person uses it: with real drops and keys, from a file:// address.

KEEPSAKE_WEB_BUILD names the build folder, and tests/web must be on PYTHONPATH.
"""

import base64
import copy
import json
import os
import struct
import tempfile
import unittest
import zlib
from pathlib import Path

from browser import Browser, BrowserTest, Tab, wait_until

KEY_CODES = {"Enter": 13, "Tab": 9, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38}
KEY_CODES |= {"ArrowRight": 39, "ArrowDown": 40, "Home": 36, "End": 35}
SHIFT, CONTROL = 8, 2

# The page is idle once several turns of its event loop have found no request unanswered.
IDLE = """(async () => {
    for (let quiet = 0; quiet < 4; quiet = document.body.matches(".busy") ? 0 : quiet + 1)
        await new Promise(resolve => setTimeout(resolve, 4));
    return document.getElementById("trouble").textContent;
})()"""


def as_bytes(data):
    return {"$bytes": base64.b64encode(data).decode()}


def cbor(value):
    """A tuple is a tag and its content."""
    if isinstance(value, float):
        return b"\xfb" + struct.pack(">d", value)
    if isinstance(value, tuple):
        return bytes([0xD8, value[0]]) + cbor(value[1])
    if isinstance(value, int):
        major, number, body = 0, value, b""
    elif isinstance(value, dict):
        major, number, body = 5, len(value), b"".join(cbor(k) + cbor(v) for k, v in value.items())
    elif isinstance(value, list):
        major, number, body = 4, len(value), b"".join(map(cbor, value))
    else:
        body = value.encode() if isinstance(value, str) else value
        major, number = 3 if isinstance(value, str) else 2, len(body)
    return bytes([major << 5 | number] if number < 24 else
                 [major << 5 | 26, *number.to_bytes(4, "big")]) + body


def png(width, height, colour_at):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    rows = (bytes([0, *(c for x in range(width) for c in colour_at(x, y))]) for y in range(height))
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(rows)),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


class Inspector(Tab):
    def __init__(self, browser, folder, address=None):
        built = Path(os.environ["KEEPSAKE_WEB_BUILD"], "inspector/inspector.html")
        super().__init__(browser, address or built.resolve().as_uri(), "")
        self.downloads = folder / "downloads"
        browser.call("Browser.setDownloadBehavior", behavior="allow",
                     downloadPath=str(self.downloads))
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Page.setInterceptFileChooserDialog", enabled=True)

    def run_in_worker(self, script):
        self.call("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=False,
                  flatten=True)
        targets = self.browser.call("Target.getTargets")["targetInfos"]
        [target] = [each["targetId"] for each in targets if each["type"] == "worker"]
        worker = copy.copy(self)
        attached = self.browser.call("Target.attachToTarget", targetId=target, flatten=True)
        worker.session = attached["sessionId"]
        return worker.run(script)

    def settle(self):
        trouble = self.run(IDLE)
        if trouble:
            raise AssertionError(trouble)

    def texts(self, selector):
        """What each element that can be seen says, with its white space made single."""
        script = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(element => element.checkVisibility()).map(element => element.innerText)"""
        return [" ".join(text.split()) for text in self.run(script)]

    def text(self, selector):
        self.wait_for(f"document.querySelector({json.dumps(selector)})?.checkVisibility()")
        return self.texts(selector)[0]

    def focused(self):
        return self.run("document.activeElement.ariaLabel ?? document.activeElement.textContent")

    def opened(self):
        self.settle()
        self.wait_for("!document.getElementById('status').textContent.startsWith('Opening')")
        self.settle()

    def drop(self, *files, on="h1"):
        self.run("scrollTo(0, 0)")
        point = self.run(f"""(({{x, y}}) => ({{x: x + 5, y: y + 5}}))
            (document.querySelector({json.dumps(on)}).getBoundingClientRect())""")
        data = {"items": [], "files": list(map(str, files)), "dragOperationsMask": 1}
        for step in "dragEnter", "dragOver", "drop":
            self.call("Input.dispatchDragEvent", type=step, data=data, **point)
        self.opened()

    def choose(self, selector, file):
        field = self.call("Runtime.evaluate", expression=f"document.querySelector('{selector}')")
        self.call("DOM.setFileInputFiles", files=[str(file)], objectId=field["result"]["objectId"])
        self.opened()

    def press(self, *keys, modifiers=0):
        for key in keys:
            code = KEY_CODES.get(key) or (ord(key.upper()) if key.isalnum() else 0)
            event = {"key": key, "windowsVirtualKeyCode": code, "modifiers": modifiers}
            text = "\r" if key == "Enter" else key if len(key) == 1 and not modifiers else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
            self.settle()

    def tab_to(self, name, modifiers=0):
        for _ in range(20):
            self.press("Tab", modifiers=modifiers)
            if self.focused() == name:
                return
        raise AssertionError(f"Tab does not reach {name}")

    def type(self, text):
        """Type over the field that has the focus."""
        self.press("a", modifiers=CONTROL)
        self.call("Input.insertText", text=text)

    def enter(self, text):
        self.type(text)
        self.press("Enter")

    def click(self, selector):
        self.run(f"document.querySelector({json.dumps(selector)}).click()")
        self.settle()

    def find(self, words):
        self.run("document.activeElement.blur()")
        self.press("/")
        self.enter(words)

    def change(self, pointer, text):
        self.find(pointer)
        self.press("Enter")
        self.enter(text)

    def downloaded(self, name):
        file = self.downloads / name
        wait_until(lambda: file.exists() and file.stat().st_size, "the file was downloaded")
        data = file.read_bytes()
        file.unlink()
        return data


class InspectorTest(BrowserTest):
    """The tests of a module share a browser, since neither the page nor its games store a thing."""

    shared = None

    def start_browser(self):
        if not InspectorTest.shared or InspectorTest.shared.process.returncode is not None:
            profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            unittest.addModuleCleanup(profile.cleanup)
            InspectorTest.shared = Browser(profile.name)
            unittest.addModuleCleanup(InspectorTest.shared.kill)
        self.browser = InspectorTest.shared
        self.addCleanup(self.close_tabs, self.tabs())

    def tabs(self):
        targets = self.browser.call("Target.getTargets")["targetInfos"]
        return {target["targetId"] for target in targets if target["type"] == "page"}

    def close_tabs(self, kept):
        for tab in self.tabs() - kept:
            self.browser.call("Target.closeTarget", targetId=tab)
        wait_until(lambda: self.tabs() <= kept, "the tabs were closed")

    def inspector(self, *files):
        page = Inspector(self.browser, self.folder)
        if files:
            page.drop(*files)
        return page

    def file(self, content, name="save.json"):
        if not isinstance(content, bytes):
            content = json.dumps(content, separators=(",", ":")).encode()
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def game_of(self, codec, *filters, key=None):
        slot = {"store": "here", "codec": codec, "filters": filters}
        game = self.game({"stores": {"here": {"plugin": "memory"}}, "slots": {"save": slot}})
        if key:
            self.expect(game.ask("provide", name="save_key", value=as_bytes(key)), "ok")
        return game

    def stored(self, game):
        return base64.b64decode(self.expect(game.ask("export"), "ok")["results"][0]["$bytes"])

    def saved(self, game, value, name="save.sav"):
        # The numbers go as their digits, which JavaScript would otherwise round.
        digits = "(key, value, {source}) => typeof value == 'number' ? JSON.rawJSON(source) : value"
        request = json.dumps({"do": "commit", "slot": "save", "value": value})
        self.expect(game.run(f"ask(JSON.parse({json.dumps(request)}, {digits}))"), "ok")
        return self.file(self.stored(game), name)
