"""The codec and the filters that stand on other libraries, as they are built for a browser."""

import json

from browser import SOURCE, BrowserTest

STORES = {"disk": {"plugin": "indexeddb", "database": "game"}}
STORED = "records('game', 'saves', store => store.get('save.sav')).then(bytes => [...bytes])"


def rounded(value):
    """The agent's reply passes through JavaScript, where every number is a double."""
    return json.loads(json.dumps(value), parse_int=float)


class Formats(BrowserTest):
    def test_each_keeps_its_contract(self):
        for kind, name in [("codec", "cbor"), ("filter", "deflate"), ("filter", "zstd")]:
            reply = self.tab().ask("contract", kind=kind, plugin={"plugin": name})
            self.assertEqual([row for row in reply["results"] if row[1] == "failed"], [])
            self.assertIn("passed", [row[1] for row in reply["results"]])
            self.expect(reply, "ok")

    def test_what_other_platforms_stored_opens(self):
        for name in ["1.0/cbor", "1.0/seal", "1.0/zstd", "1.1/deflate", "1.1/packed"]:
            folder = SOURCE / "tests/frozen" / name
            manifest = json.loads((folder / "keepsake.json").read_text())
            expected = json.loads((folder / "expected.json").read_text())
            tab = self.game({**manifest, "stores": STORES})
            for key, value in expected.get("provide", {}).items():
                self.expect(tab.ask("provide", name=key, value=value), "ok")
            for slot, holds in expected["slots"].items():
                record = f"new Uint8Array({list((folder / f'saves/{slot}.sav').read_bytes())})"
                tab.run(f"records('game', 'saves', store => store.put({record}, '{slot}.sav'))")
                reply = self.expect(tab.ask("load", slot), "ok", state="loaded")
                self.assertEqual(rounded(reply["value"]), rounded(holds["value"]), name)

    def test_a_compressed_and_sealed_save_with_rules_survives_a_new_tab(self):
        slot = {"store": "disk", "codec": "cbor", "filters": ["zstd", "seal", "frame"],
                "schema": {"plugin": "rules", "version": 1}}
        value = {"$version": 1, "diary": "the lantern is lit. " * 1000}

        def game(key):
            tab = self.game({"stores": STORES, "slots": {"save": slot}})
            self.expect(tab.ask("provide", name="save_key", value=key), "ok")
            return tab

        self.expect(game("ours").ask("commit", value=value), "ok")
        stored = bytes(self.tab().run(STORED))
        self.assertLess(len(stored), 1000)
        self.assertNotIn(b"lantern", stored)
        self.expect(game("ours").ask("load"), "ok", state="loaded", value=value)
        self.assertEqual(game("theirs").ask("load")["state"], "refused")
