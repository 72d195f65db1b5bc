"""Time the inspector on saves of 20 MB. No speed is asserted: docs/inspector.md has figures."""

import random
import struct
import time
import unittest

from inspector import InspectorTest, cbor

# The longest gap between two ticks is the longest that the page was deaf to its user.
WATCH = """var stall = 0, ticked = performance.now();
    setInterval(() => {
        stall = Math.max(stall, performance.now() - ticked);
        ticked = performance.now();
    }, 4)"""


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
