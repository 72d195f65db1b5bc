"""With the manifests in conf/, we take turns with the two engines on one browser's storage."""

import base64
import json

from browser import NO_INDEXEDDB, SOURCE, BrowserTest, blocked

BARE_STATE = (SOURCE / "tests/adventure/releases/1.json").read_text().strip()
ENVELOPE = (SOURCE / "tests/adventure/releases/2.json").read_text().strip()
RECORD = '{"meta":{"at":5,"room":"deck","roomName":"On deck","v":2},"envelope":%s}' % ENVELOPE


def slots(tab, request):
    return tab.run(f"records('web-scumm-saves', 'slots', store => store.{request})")


def plant(tab, key, text):
    tab.run(f"localStorage.setItem({json.dumps(key)}, {json.dumps(text)})")


class Ferravex(BrowserTest):
    KEY = "ferravex.save.v1.my-game.preferences"

    def test_a_save_is_the_container_in_base64_under_the_engines_key(self):
        tab = self.game("ferravex.json")
        container = (SOURCE / "tests/frozen/1.0/ferravex/saves/preferences.fxsave").read_bytes()
        plant(tab, self.KEY, "fxsv1:" + base64.b64encode(container).decode())
        loaded = self.expect(tab.ask("load", "preferences"), "ok", state="loaded")
        self.assertEqual(loaded["value"]["master"], 0.5)

        self.expect(tab.ask("reset", "preferences"), "ok")
        prefix, text = tab.items()[self.KEY].split(":")
        self.assertEqual(prefix, "fxsv1")
        self.assertEqual(base64.b64decode(text, validate=True)[:8], b"FXSV0001")
        self.assertEqual([key for key in tab.items() if key.startswith("ferravex.")], [self.KEY])

    def test_a_control_profile_is_carried_untouched(self):
        tab = self.game("ferravex.json")
        self.expect(tab.ask("commit", "controls", value={"$bytes": "RlhJTv8="}), "ok")
        self.assertEqual(tab.items(), {"ferravex.controls.v1.my-game": "fxin1:RlhJTv8="})

    def test_full_and_blocked_share_the_engines_reason_but_not_a_status(self):
        tab = self.game("ferravex.json", blocked("localStorage"))
        self.expect(tab.ask("load", "records"), "unavailable", reason="unavailable")
        tab = self.game("ferravex.json")
        tab.run("""for (let size = 1 << 22, i = 0; size; i++)
            try { localStorage[i] = "x".repeat(size); } catch (full) { size >>= 1; }""")
        self.expect(tab.ask("reset", "records"), "full", reason="unavailable")


class Adventure(BrowserTest):
    def test_saves_are_structured_objects_under_the_engines_keys(self):
        tab = self.game("adventure.json")
        slots(tab, f"put({ENVELOPE}, 'night-ferry:auto')")
        slots(tab, f"put({RECORD}, 'night-ferry:slot:2')")
        listed = {row["slot"]: row["state"] for row in tab.ask("list")["results"]}
        self.assertEqual((listed["autosave"], listed["slot-2"]), ("loaded", "loaded"))

        state = tab.ask("load", "autosave")["value"]
        self.assertEqual(state["inventory"], ["lantern", "kipper"])
        for slot in ["autosave", "autosave", "slot-1"]:
            self.expect(tab.ask("commit", slot, value=state), "ok", warnings=[])
        envelope = slots(tab, "get('night-ferry:auto')")
        self.assertEqual((envelope["schema"], envelope["state"]), (4, state))
        record = slots(tab, "get('night-ferry:slot:1')")
        self.assertEqual(record["meta"]["roomName"], "On deck")
        self.assertEqual(record["envelope"]["state"], state)

    def test_preferences_are_plain_items(self):
        tab = self.game("adventure.json")
        tab.ask("commit", "lang", value={"$bytes": base64.b64encode(b"fr").decode()})
        tab.ask("commit", "settings", value={"volume": 3})
        stored = {key: text.strip() for key, text in tab.items().items()}
        self.assertEqual(stored, {"night-ferry.lang": "fr", "night-ferry.settings": '{"volume":3}'})

    def test_with_no_indexeddb_localstorage_serves_with_one_warning(self):
        tab = self.game("adventure.json", NO_INDEXEDDB)
        plant(tab, "night-ferry.save", BARE_STATE)
        reply = self.expect(tab.ask("load", "autosave"), "ok", state="loaded")
        self.assertEqual(len(reply["warnings"]), 1)
        self.assertIn("no IndexedDB", reply["warnings"][0])
        self.expect(tab.ask("commit", "autosave", value=reply["value"]), "ok", warnings=[])
        self.assertEqual(json.loads(tab.items()["night-ferry.save"])["state"], reply["value"])

        self.expect(tab.ask("commit", "slot-3", value=reply["value"]), "ok")
        self.assertIn("slot-3", [row["slot"] for row in tab.ask("list")["results"]])

    def test_an_indexeddb_that_fails_does_not_let_an_older_save_show_through(self):
        tab = self.game("adventure.json", blocked("indexedDB"))
        plant(tab, "night-ferry.save", BARE_STATE)
        self.expect(tab.ask("load", "autosave"), "unavailable", state="refused")

    def test_adoption_fills_only_missing_slots_and_leaves_what_does_not_load(self):
        tab = self.game("adventure.json")
        slots(tab, f"put({RECORD}, 'night-ferry:slot:1')")
        older = {
            "night-ferry.save": BARE_STATE,
            "night-ferry.slot.1": '{"meta":{},"state":%s}' % BARE_STATE,
            "night-ferry.slot.2": '{"meta":{},"state":%s}' % BARE_STATE,
            "night-ferry.slot.3": '{"meta":',
        }
        for key, text in older.items():
            plant(tab, key, text)

        for slot, room in [("autosave", "galley"), ("slot-1", "deck"), ("slot-2", "galley")]:
            self.assertEqual(self.expect(tab.ask("migrate", slot), "ok")["value"]["room"], room)
        self.expect(tab.ask("migrate", "slot-3"), "damaged")
        self.assertEqual(slots(tab, "get('night-ferry:auto')")["state"]["room"], "galley")
        left = ["night-ferry.slot.1", "night-ferry.slot.3"]
        self.assertEqual(tab.items(), {key: older[key] for key in left})
