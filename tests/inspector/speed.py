"""Time the inspector on saves of 20 MB. No speed is asserted: docs/inspector.md has figures."""

import random
import struct
import time
import unittest

from inspector import InspectorTest

# The longest gap between two ticks is the longest that the page was deaf to its user.
WATCH = """var stall = 0, ticked = performance.now();
    setInterval(() => {
        stall = Math.max(stall, performance.now() - ticked);
        ticked = performance.now();
    }, 4)"""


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


def entities(count):
    return [
        {"id": i, "name": f"rat {i}", "x": round(random.uniform(0, 999), 2), "hp": i % 90,
         "bag": ["crumb", "key"], "mood": "wary"}
        for i in range(count)
    ]


def columns(count):
    def numbers(tag, code, make):
        return tag, struct.pack(f"<{count}{code}", *map(make, range(count)))

    names = b"".join(f"rat {i}".encode().ljust(12, b"\0") for i in range(count))
    return 27, ["keepsake/records", {
        "id": numbers(70, "I", int),
        "name": (27, ["keepsake/texts", 12, names]),
        "x": numbers(85, "f", lambda i: random.uniform(0, 999)),
        "hp": numbers(69, "H", lambda i: i % 90),
    }]


class Speed(InspectorTest):
    def time(self, file):
        page = self.inspector()
        page.run(WATCH)
        figures = []

        def timed(name, action):
            start = time.monotonic()
            action()
            figures.append(f"{name} {time.monotonic() - start:.2f} s")

        def download():
            page.click(".download")
            figures.append(f"writes {len(page.downloaded(file.name)) / 1e6:.1f} MB")

        timed("open", lambda: page.drop(file))
        page.press("/")
        timed("search", lambda: page.enter("rat 200000"))
        self.assertEqual(page.text("#found"), "1 match")
        timed("search again", lambda: page.find("rat 200001"))
        page.find("/entities/200000/hp")
        page.press("Enter")
        timed("edit", lambda: page.enter("77"))
        timed("sizes", lambda: page.click("#tab-sizes"))
        timed("sizes inside", lambda: page.click(".part"))
        timed("download", download)
        page.drop(file)
        self.assertEqual(page.texts(".difference"), ["/entities/200000/hp A 77 B 20"])
        print(f"\n{file.name}, {file.stat().st_size / 1e6:.1f} MB:", ", ".join(figures),
              f"- longest stall {page.run('stall'):.0f} ms")

    def test_json(self):
        self.time(self.file({"entities": entities(230000)}, "save.json"))

    def test_cbor(self):
        self.time(self.file(b"\xd9\xd9\xf7" + cbor({"entities": entities(296000)}), "save.cbor"))

    def test_packed(self):
        self.time(self.file(b"\xd9\xd9\xf7" + cbor({"entities": columns(910000)}), "packed.cbor"))


if __name__ == "__main__":
    unittest.main()
