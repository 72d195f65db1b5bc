"""examples/web, as a player uses it."""

import json

from browser import NO_INDEXEDDB, BrowserTest, wait_until

NEWS = "document.getElementById('news').textContent"


class Example(BrowserTest):
    def well(self, first_script=""):
        tab = self.tab("examples/web/index.html", first_script)
        tab.wait_for(f"{NEWS} != 'Loading.'")
        return tab

    def after(self, tab, action):
        """The depth and the news, once the game has answered."""
        tab.run(f"{NEWS} = ''")
        action()
        tab.wait_for(NEWS)
        return self.shown(tab)

    def shown(self, tab):
        return int(tab.run("document.getElementById('depth').textContent")), tab.run(NEWS)

    def click(self, tab, button):
        return self.after(tab, lambda: tab.run(f"document.getElementById('{button}').click()"))

    def choose(self, tab, path):
        field = tab.call("Runtime.evaluate", expression="document.getElementById('file')")
        chosen = {"files": [str(path)], "objectId": field["result"]["objectId"]}
        return self.after(tab, lambda: tab.call("DOM.setFileInputFiles", **chosen))

    def test_clicks_faster_than_storage_all_count_and_survive_a_reload(self):
        tab = self.well()
        tab.run("for (let i = 0; i < 20; i++) document.getElementById('dig').click()")
        tab.wait_for("document.getElementById('depth').textContent == 20")
        tab.reload()
        tab.wait_for(f"{NEWS} != 'Loading.'")
        self.assertEqual(self.shown(tab), (20, "Ready."))

    def test_an_exported_file_imports_and_a_bad_one_changes_nothing(self):
        file = self.folder / "well.json"
        downloads = {"behavior": "allow", "downloadPath": str(self.folder)}
        self.browser.call("Browser.setDownloadBehavior", **downloads)
        tab = self.well()
        self.click(tab, "dig")
        self.assertEqual(self.click(tab, "export"), (1, "Exported."))
        wait_until(lambda: file.exists() and file.stat().st_size, "the file was downloaded")
        self.assertEqual(json.loads(file.read_text()), {"depth": 1, "version": 1})

        self.assertEqual(self.click(tab, "start-again"), (0, "A new well."))
        self.assertEqual(self.choose(tab, file), (1, "Imported."))
        bad = self.folder / "bad.json"
        bad.write_text('{"version": 1, "depth": "<b>deep</b>"}')
        depth, news = self.choose(tab, bad)
        self.assertEqual(depth, 1)
        self.assertIn("/depth", news)

    def test_a_well_dug_with_no_indexeddb_moves_there_later(self):
        tab = self.well(NO_INDEXEDDB)
        self.assertIn("no IndexedDB", tab.run(NEWS))
        self.assertEqual(self.click(tab, "dig"), (1, "Saved."))
        self.assertIn("well.progress.json", tab.items())

        tab = self.well()
        self.assertEqual(self.shown(tab), (1, "Ready."))
        self.assertNotIn("well.progress.json", tab.items())
        self.assertEqual(self.shown(self.well()), (1, "Ready."))
