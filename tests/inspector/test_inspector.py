"""The inspector's page. The games that write and load its files are tests/web/agent.c."""

import gzip
import json
from unittest import mock

from browser import SOURCE, Pages
from inspector import SHIFT, Inspector, InspectorTest, as_bytes, png

FROZEN = SOURCE / "tests/frozen"


class Looking(InspectorTest):
    def test_a_save_shows_its_format_summary_and_thumbnail(self):
        game = self.game_of("cbor", "zstd", "frame")
        picture = as_bytes(png(6, 4, lambda x, y: (200, 0, 0)))
        summary = {"title": "The quay", "junk": as_bytes(b"no picture"), "shot": picture}
        game.ask("summarise", value=summary)
        page = self.inspector()
        page.choose("#files", self.saved(game, {"gold": 9}))
        self.assertEqual(page.texts(".format li"), ["cbor", "zstd", "frame"])
        self.assertEqual(page.texts(".summary div"), ['title "The quay"', "junk ‹ 10 bytes ›"])
        self.assertIn("Generation 1", page.texts(".facts div"))
        self.assertEqual(page.run("document.querySelector('.card canvas').width"), 6)
        self.assertEqual(page.texts("#tree .row"), ["value { 1 member }", "gold 9"])
        page.click("#tab-meta")
        self.assertIn("generation 1", page.texts("#meta-tree .row"))

    def test_the_tree_follows_the_keys_and_roles_of_aria(self):
        page = self.inspector(self.file({"bag": ["lamp", {"n": 2}], "hp": 3, "name": "Ada"}))
        page.tab_to("value: { 3 members }")
        for key, reached in [
            ("ArrowDown", "bag: [ 2 items ]"),
            ("ArrowRight", "bag: [ 2 items ]"),
            ("ArrowRight", '0: "lamp"'),
            ("End", 'name: "Ada"'),
            ("h", "hp: 3"),
            ("ArrowUp", "1: { 1 member }"),
            ("ArrowLeft", "bag: [ 2 items ]"),
            ("ArrowLeft", "bag: [ 2 items ]"),
            ("ArrowDown", "hp: 3"),
            ("Enter", "Value"),
            ("Escape", "hp: 3"),
        ]:
            page.press(key)
            self.assertEqual(page.focused(), reached, key)

        seen = {}
        for node in page.call("Accessibility.getFullAXTree")["nodes"]:
            if not node["ignored"]:
                states = {each["name"]: each["value"].get("value") for each in node["properties"]}
                seen[node["role"]["value"], node["name"]["value"]] = states
        self.assertFalse(seen["treeitem", "bag: [ 2 items ]"]["expanded"])
        self.assertEqual(seen["treeitem", "hp: 3"]["level"], 2)
        self.assertTrue(seen["treeitem", "hp: 3"]["selected"])
        self.assertTrue(seen["tab", "Values"]["selected"])
        self.assertNotIn(("treeitem", '0: "lamp"'), seen)
        self.assertEqual([role for role, name in seen if seen[role, name].get("focusable")
                          and not name], [])

    def test_a_long_array_is_searched_whole_and_drawn_in_pages(self):
        rows = [{"name": f"rat {i}"} for i in range(25000)]
        rows[24680] = {"name": "Élan", "a/b": 7.0}
        page = self.inspector(self.file({"rows": rows}))
        for words in "éLAN", "A/B", "/rows/24680/a~1b":
            page.find(words)
            self.assertEqual(page.text("#found"), "1 match")
            self.assertIn("/rows/24680/", page.text("#detail h3"))
        self.assertEqual(page.focused(), "a/b: 7.0")
        self.assertLess(len(page.texts("#tree .row")), 200)

        page.find("7")
        self.assertEqual(page.text("#found"), f"{sum('7' in str(row) for row in rows):,} matches")
        page.click("#hits .more")
        self.assertEqual(len(set(page.texts(".hit"))), 200)
        page.find("zebra")
        self.assertEqual((page.text("#found"), page.texts(".hit")), ("No matches", []))

    def test_sizes_put_the_largest_first_and_lead_inside(self):
        page = self.inspector(self.file({"n": 1, "map": {"a": "x" * 98, "b": "x" * 598}}))
        page.tab_to("Values")
        page.press("ArrowRight")
        self.assertEqual(page.texts(".part .name"), ["map", "n"])
        page.press("Tab", "Tab", "Enter")
        self.assertEqual(page.texts(".amount"), ["601 bytes", "85.6%", "101 bytes", "14.4%"])
        page.press("Enter")
        self.assertEqual(page.text("#detail h3"), "/map/b")

        page.drop(FROZEN / "1.1/packed/saves/big-endian.sav", on=".card")
        page.click("#tab-sizes")
        page.click(".part")
        self.assertIn("its columns", page.text("#sizes .note"))

    def test_two_saves_show_their_differences_and_lineage(self):
        game = self.game_of("json", "frame")
        first = self.saved(game, {"gold": 1, "lamp": True}, "first.sav")
        second = self.saved(game, {"gold": 2**63 + 1, "key": "iron"}, "second.sav")
        game.ask("import", value=as_bytes(first.read_bytes()))
        other = self.saved(game, {"gold": 3}, "other.sav")
        page = self.inspector(first, second)
        self.assertEqual(page.text(".lineage h3"), "B descends from A")
        self.assertEqual(
            page.texts(".difference"),
            ["/gold A 1 B 9223372036854775809", "/lamp A true B absent", '/key A absent B "iron"'],
        )
        page.click("#differences li:nth-child(2) button")
        self.assertEqual(page.focused(), "lamp: true")
        for file, lineage in [
            (other, "They have diverged"),
            (second, "They are the same write"),
            (self.file({"gold": 1}), "Their lineage is unknown"),
        ]:
            page.drop(file, on=".card")
            self.assertEqual(page.text(".lineage h3"), lineage)
        page.click(".card .quiet")
        self.assertEqual(page.texts("[role=tab]"), ["Values", "Sizes", "Meta", "Edits"])
        self.assertIn('key "iron"', page.texts("#tree .row"))

    def test_a_file_that_does_not_open_gets_its_cause(self):
        framed = self.saved(self.game_of("json", "frame"), {"gold": 900}).read_bytes()
        page = self.inspector(self.file([1]))
        for content, title, cause in [
            (framed.replace(b"900", b"901"), "damaged", "does not match its checksum"),
            (framed[:-3], "damaged", "and should be"),
            (b'{"gold":900}00}', "damaged", "column 13"),
            (gzip.compress(b"[1]")[:-5], "damaged", "cut short"),
            (b"\x00\x01\x02 nothing", "not a format", "recognises"),
            (b"", "empty", ""),
        ]:
            page.drop(self.file(content), on=".card")
            self.assertIn(title, page.text(".card [role=alert] h3"))
            self.assertIn(cause, page.text(".card [role=alert]"))
            self.assertEqual(page.texts("#workspace"), [])


class Changing(InspectorTest):
    def test_a_sealed_save_is_changed_by_keyboard_and_loads_in_its_game(self):
        game = self.game_of("cbor", "zstd", "seal", "frame", key=b"swordfish")
        value = {"gold": 1, "seed": 2**64 - 1, "zero": -0.0, "blob": as_bytes(b"\0\xff")}
        before = self.saved(game, value)
        page = self.inspector(before)
        page.enter("tuna")
        self.assertEqual(page.text(".card [role=alert]"), "That is not its key.")
        page.enter("swordfish")
        page.opened()
        page.change("/gold", "9007199254740993")
        self.assertEqual(page.focused(), "gold: 9007199254740993")
        page.tab_to("Download", SHIFT)
        page.press("Enter")
        after = page.downloaded("save.sav")

        self.expect(game.ask("import", value=as_bytes(after)), "ok", warnings=[])
        page.drop(before, self.file(self.stored(game), "loaded.sav"))
        page.enter("swordfish")
        self.assertEqual(page.text(".lineage h3"), "B descends from A")
        self.assertEqual(page.texts(".difference"), ["/gold A 1 B 9007199254740993"])

    def test_a_key_can_be_a_file_of_any_bytes(self):
        key = bytes(range(0, 256, 8))
        page = self.inspector(self.saved(self.game_of("json", "seal", key=key), {"gold": 4}))
        page.choose(".sealed [type=file]", self.file(key + b"\n", "long.key"))
        self.assertIn("a line end", page.text(".card [role=alert]"))
        page.choose(".sealed [type=file]", self.file(key, "right.key"))
        self.assertIn("gold 4", page.texts("#tree .row"))

    def test_only_what_was_edited_changes_in_the_file(self):
        text = b'{"u":18446744073709551615,"f":1.0,"t":"a\\r\\nb","k\\u0000":"x","b":false,"n":5}'
        page = self.inspector(self.file(text))
        page.change("/f", "3")
        page.change("/t", '"c\\r\\nd"')
        page.change("x", 'say "hi"')
        page.change("/b", "true")
        page.change("/n", "6")
        page.click(".undo")
        self.assertEqual(page.texts("[aria-selected=true] > .row"), ["n 5"])
        for wrong in "1.5", "9223372036854775808", "six":
            page.change("/n", wrong)
            self.assertIn("a whole number", page.text("#edit-problem"))
        page.click("#tab-edits")
        self.assertEqual(page.text("#edits .difference"), "/f was 1.0 now 3.0")
        page.click(".download")
        self.assertEqual(
            page.downloaded("save.json"),
            b'{"u":18446744073709551615,"f":3.0,"t":"c\\r\\nd","k\\u0000":"say \\"hi\\"",'
            b'"b":true,"n":5}',
        )

    def test_json_that_would_not_be_kept_or_cannot_be_stored_is_refused(self):
        page = self.inspector(FROZEN / "1.0/adventure/saves/save.json")
        page.change("/flags", '{"big": 123456789012345678901234567890}')
        self.assertIn("/big", page.text("#edit-problem"))
        page.enter("7")
        page.click(".download")
        self.assertIn("/flags", page.text(".footer [role=alert]"))
        self.assertFalse(page.downloads.exists())

    def test_nothing_is_lost_without_a_question(self):
        page = self.inspector(self.file(b'{"best":NaN,"n":1}'))
        self.assertIn("/best is NaN", page.text(".warning"))
        page.change("/n", "2")
        page.click(".card .quiet")
        self.assertIn("Discard your edits?", page.text("dialog"))
        page.press("Escape")
        page.click(".download")
        self.assertIn("/best is NaN", page.text("dialog"))
        page.press("Tab", "Enter")
        self.assertEqual(page.downloaded("save.json"), b'{"best":null,"n":2}')


class Privacy(InspectorTest):
    def test_a_saves_text_stays_text(self):
        markup = "<i id=made>x</i>"
        game = self.game_of("json", "frame")
        svg = as_bytes(b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
        game.ask("summarise", value={markup: markup, "thumbnail": svg})
        first = self.saved(game, {markup: markup, "order": "a\u202eb\x1b"}, "<b id=made>.sav")
        page = self.inspector(first, self.file(f'{{"{markup}":1,"{markup}":2}}'.encode()))
        self.assertIn(f'{markup} "{markup}"', page.texts(".summary div"))
        self.assertIn('/order A "a\\u202eb\\u001b" B absent', page.texts(".difference"))
        page.find("<i")
        for view in "sizes", "meta", "edits":
            page.click(f"#tab-{view}")
        self.assertEqual(page.run("document.querySelectorAll('#made, canvas').length"), 0)
        with self.assertRaisesRegex(AssertionError, "TrustedHTML"):
            page.run("document.body.innerHTML = 'x'")

    def test_from_a_host_the_page_asks_for_nothing_more_and_cannot(self):
        asked = []
        with mock.patch.object(Pages, "log_request", lambda served, *_: asked.append(served.path)):
            page = Inspector(self.browser, self.folder, f"{self.origin}/inspector/inspector.html")
            page.drop(self.file({"gold": 9}))
            self.assertIn("gold 9", page.texts("#tree .row"))

            address = json.dumps(f"{self.origin}/README.md")
            attempt = f"""try {{
                const request = new XMLHttpRequest();
                request.open("GET", {address}, false);
                request.send();
            }} catch {{ "refused"; }}"""
            self.assertEqual(page.run(attempt), "refused")
            page.call("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=False,
                      flatten=True)
            targets = self.browser.call("Target.getTargets")["targetInfos"]
            [worker] = [target["targetId"] for target in targets if target["type"] == "worker"]
            attached = self.browser.call("Target.attachToTarget", targetId=worker, flatten=True)
            page.session = attached["sessionId"]
            self.assertEqual(page.run(attempt), "refused")
        self.assertEqual(asked, ["/inspector/inspector.html"])
