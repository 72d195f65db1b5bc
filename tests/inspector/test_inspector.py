"""The inspector's page. The games that write and load its files are tests/web/agent.c."""

import gzip
import json
from unittest import mock

from browser import SOURCE, Pages
from inspector import SHIFT, Inspector, InspectorTest, as_bytes, cbor, png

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
        elsewhere = self.game_of("json", "frame")
        elsewhere.ask("import", value=as_bytes(first.read_bytes()))
        other = self.saved(elsewhere, {"gold": 3}, "other.sav")
        page = self.inspector(first, second)
        self.assertEqual(page.text(".lineage h3"), "B descends from A")
        self.assertEqual(
            page.texts(".difference"),
            ["/gold A 1 i64 B 9223372036854775809 u64", "/lamp A true B absent",
             '/key A absent B "iron"'],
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
            (bytes(300), "damaged", "every byte of the file is zero"),
            (b"v" + framed[1:], "damaged", "the mark that begins a framed save"),
            (bytes(16) + framed[16:], "damaged", "first 16 bytes are zero"),
            (framed[:5], "damaged", "cut short"),
            (framed.replace(b"\r\n", b"\n"), "damaged", "line ends"),
            (b"\x00\x01\x02 nothing", "not a format", "recognises"),
            (b"", "empty", ""),
        ]:
            page.drop(self.file(content), on=".card")
            self.assertIn(title, page.text(".card [role=alert] h3"))
            self.assertIn(cause, page.text(".card [role=alert]"))
            self.assertEqual(page.texts("#workspace"), [])
            self.assertEqual("keepsake salvage" in page.text(".card"), title == "damaged")

    def test_json_that_looks_like_an_envelope_hides_nothing(self):
        value = {"schema_version": 1, "data": {"z": 1, "a": 2}, "gold": 7}
        page = self.inspector(self.file(value))
        page.change("gold", "8")
        page.click(".download")
        self.assertEqual(page.downloaded("save.json"), self.file(value | {"gold": 8}).read_bytes())

        def laid_out(name, **more):
            text = json.dumps({"schema_version": 1, "data": {"a": 2}, **more}, indent=2)
            return self.file(f"{text}\n".encode(), name)

        page.drop(laid_out("a", gold=7), laid_out("b", gold=8))
        self.assertEqual(page.texts(".difference"), ["/gold A 7 B 8"])
        page.drop(laid_out("c"), on=".card")
        self.assertEqual(page.texts(".difference"), ["/gold A absent B 8"])
        page.click(".card + .card .quiet")

        page.drop(laid_out("c"), on=".card")
        self.assertEqual(page.texts(".format li"), ["cartridge"])
        page.click(".plain")
        page.opened()
        self.assertIn("schema_version 1", page.texts("#tree .row"))
        page.drop(self.file({"schema_version": 2, "data": {}}), on=".card")
        self.assertIn("later release", page.text(".card [role=alert]"))
        page.click(".plain")
        page.opened()
        self.assertIn("schema_version 2", page.texts("#tree .row"))

    def test_sizes_count_the_header_and_its_thumbnail(self):
        game = self.game_of("cbor", "frame")
        game.ask("summarise", value={"day": 1, "shot": as_bytes(bytes(30000))})
        page = self.inspector(self.saved(game, {"gold": 9}))
        page.click("#tab-sizes")
        self.assertEqual(page.texts(".part .name"), ["Meta (header and summary)", "gold"])
        self.assertRegex(page.text(".amount"), r"40\.\d kB")
        for _ in "meta", "summary", "shot":
            page.click(".part")
        self.assertEqual(page.text("#meta-detail h3"), "/summary/shot")

    def test_the_sides_of_a_difference_never_look_the_same(self):
        def save(name, end):
            blob, nan = bytes(40) + end.encode(), b"\xfb\x7f\xf8" + bytes(5) + end.encode()
            start = b"\xd9\xd9\xf7\xa3" + cbor("blob") + cbor(blob) + cbor("nan") + nan
            return self.file(start + cbor("tale") + cbor("é" * 100 + "-" + end), name)

        page = self.inspector(save("a", "x"), save("b", "y"))
        self.assertEqual(page.texts(".difference"), [
            "/blob A 78 at byte 40 of 41 bytes B 79 at byte 40 of 41 bytes",
            "/nan A NaN 7ff8000000000078 B NaN 7ff8000000000079",
            f'/tale A "…{"é" * 12}-x" B "…{"é" * 12}-y"',
        ])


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
        page.press("Escape")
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

    def test_what_is_typed_is_applied_before_a_download_or_else_is_missed(self):
        page = self.inspector(self.file({"a": 1, "b": 2}))
        page.change("/a", "3")
        page.find("/b")
        page.press("Enter")
        page.type("four")
        page.click(".download")
        self.assertIn("a whole number", page.text("#edit-problem"))
        self.assertFalse(page.downloads.exists())
        page.type("4")
        page.click(".download")
        self.assertEqual(page.downloaded("save.json"), b'{"a":3,"b":4}')

        page.press("Enter")
        page.type("5")
        page.click(".card .quiet")
        self.assertIn("Discard your edits?", page.text("dialog"))
        page.press("Escape")
        page.find("/a")
        self.assertEqual(page.text("#status"), "What you typed at /b was not applied.")

    def test_members_are_added_removed_and_put_back(self):
        text = b'{"a":1,"bag":["x","yy","zzz"],"b/~":{"c":2}}'
        page = self.inspector(self.file(text))
        page.click(".add")
        page.enter("a")
        page.enter("[5]")
        self.assertIn("a member of that name", page.text("#edit-problem"))
        page.enter("new")
        page.press("Enter")
        self.assertEqual(page.focused(), "new: [ 1 item ]")
        page.click(".add")
        page.enter("6")
        for pointer in "/a", "/bag/0":
            page.find(pointer)
            page.click(".remove")
        page.click(".download")
        self.assertEqual(page.downloaded("save.json"),
                         b'{"bag":["yy","zzz"],"b/~":{"c":2},"new":[5,6]}')

        # Sizes are those of the file as it was opened, and its parts have moved since.
        for part, reached in (1, '1: "zzz"'), (2, "c: 2"):
            page.click("#tab-sizes")
            page.click(f"#sizes li:nth-child({part}) .part")
            page.click(".part")
            self.assertEqual(page.focused(), reached)
        page.click("#tab-sizes")
        page.click("#sizes li:last-child .part")
        self.assertEqual(page.text("#status"), "/a is no longer there.")
        page.click("#tab-edits")
        self.assertEqual(page.texts(".difference"), [
            "/new was absent now [5]", "/new/1 was absent now 6", "/a was 1 now absent",
            '/bag/0 was "x" now absent'])

        for _ in range(3):
            page.click(".undo")
        page.click(".download")
        self.assertEqual(page.downloaded("save.json"), text[:-1] + b',"new":[5]}')

    def test_the_pane_says_why_a_container_is_not_offered_as_json(self):
        page = self.inspector(self.file([{"n": i} for i in range(4000)]))
        page.click(".as-json")
        self.assertEqual(len(json.loads(page.run("document.activeElement.value"))), 4000)
        page.drop(self.file(["x" * 300000]), on=".card")
        self.assertIn("too large to edit as JSON", page.text("#detail"))

        records = FROZEN / "1.0/ferravex/saves/records.fxsave"
        page.drop(records, on=".card")
        self.assertIn("would change the kind", page.text("#detail"))
        page.click(".add")
        page.enter("deaths")
        page.enter("3")
        page.find("/runs.0")
        page.click(".remove")
        page.find("/count")
        page.run("$('detail').querySelector('select').value = 'i64'")
        page.click(".download")
        page.drop(records, self.file(page.downloaded(records.name), "new.fxsave"))
        self.assertCountEqual(page.texts(".difference"), [
            "/count A 1 u64 B 1 i64", "/deaths A absent B 3", "/runs.0 A 1 B absent"])

    def test_edits_of_a_long_array_keep_no_copies_of_it(self):
        count = 1000000
        page = self.inspector(self.file(b"\xd9\xd9\xf7" + cbor({"tiles": (64, bytes(count))})))
        for pointer in f"/tiles/{count}", "/tiles/05", "/tiles/5x", "/tiles/" + "9" * 30:
            page.find(pointer)
            self.assertEqual(page.text("#found"), "No matches")
        page.change(f"/tiles/{count - 1}", "7")
        self.assertEqual(page.focused(), f"{count - 1}: 7")
        memory = "loading.then(keepsake => keepsake.HEAPU8.length)"
        before = page.run_in_worker(memory)
        page.run("""Promise.all(Array.from({length: 48},
            (_, i) => ask("edit", {path: [0, 5], json: `${i}`})))""")
        self.assertLess(page.run_in_worker(memory) - before, 16 * count)  # A copy is 4 * count.
        page.click(".download")
        tiles = page.downloaded("save.json")[-count:]
        self.assertEqual((tiles[5], tiles[-1], sum(tiles)), (47, 7, 54))

    def test_an_edit_that_fails_for_want_of_memory_says_so(self):
        page = self.inspector(self.file({"n": 1}))
        page.find("/n")
        page.press("Enter")
        page.run("""worker.postMessage = (_, [port]) =>
            port.postMessage({status: "no_memory", message: ""})""")
        page.enter("2")
        self.assertIn("not enough memory", page.text("#edit-problem"))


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
            self.assertEqual(page.run_in_worker(attempt), "refused")
        self.assertEqual(asked, ["/inspector/inspector.html"])
