"""The two browser backends: their contract, and what only a browser can do to them."""

import base64
import json
import os

from browser import SOURCE, BrowserTest, blocked

LOCAL = {"plugin": "localstorage", "prefix": "game."}
INDEXED = {"plugin": "indexeddb", "database": "game"}
ADVENTURE = {"plugin": "adventure", "catalogue": "conf/adventure-catalogue.json"}


def manifest(store, **keys):
    slot = {"store": "it", "codec": "json", "history": 1, **keys}
    return {"stores": {"it": store}, "slots": {"save": slot, "other-*": slot}}


def as_bytes(data):
    return {"$bytes": base64.b64encode(data).decode()}


class Both:
    def check_contract(self, store):
        reply = self.tab().ask("contract", plugin=store, codecs=[ADVENTURE])
        verdicts = {check: (verdict, detail) for check, verdict, detail in reply["results"]}
        self.assertEqual([row for row in reply["results"] if row[1] == "failed"], [])
        self.assertEqual(verdicts["a_stale_commit_is_a_conflict"][0], "passed")
        _, codecs = verdicts["it_serves_every_codec"]
        self.assertIn("with adventure cartridge cbor fxsv json raw", codecs)
        for check, (verdict, detail) in verdicts.items():
            if verdict == "skipped":
                print(f"\n    SKIPPED {check}: {detail}", end=" ", flush=True)
        return verdicts

    def test_it_keeps_the_backend_contract(self):
        self.check_contract(self.store)

    def test_a_context_that_is_collected_during_anothers_call_still_saves(self):
        game = manifest(self.store)
        tab = self.game(game)
        self.expect(tab.ask("collect", text=json.dumps(game), value={"n": 7}), "ok")
        self.expect(tab.ask("poll"), "ok")
        self.expect(tab.ask("load", "other-1"), "ok", value={"n": 7})

    def test_any_bytes_survive_a_reload(self):
        game = manifest(self.store, codec="raw")
        tab = self.game(game)
        marked = ["\ufeffmark".encode(), "\uffffé".encode()]
        for data in [b"", b"\0", *marked, b"\xed\xa0\x80", b"\xff"]:
            self.expect(tab.ask("commit", value=as_bytes(data)), "ok")
            tab.reload()
            tab.ask("open", text=json.dumps(game))
            self.expect(tab.ask("load"), "ok", state="loaded", value=as_bytes(data))

    def test_a_full_quota_keeps_the_old_save_and_its_history(self):
        self.browser.call("Storage.overrideQuotaForOrigin", self.tab().session,
                          origin=self.origin, quotaSize=1 << 20)
        tab = self.game(manifest(self.store))
        tab.ask("add_one")
        tab.ask("add_one")
        history = tab.ask("history")["results"]
        self.expect(tab.ask("commit", value=os.urandom(3 << 20).hex()), "full", value={"n": 2})
        self.expect(tab.ask("load"), "ok", value={"n": 2})
        self.expect(tab.ask("history"), "ok", results=history)
        self.expect(tab.ask("add_one"), "ok", value={"n": 3})

    def test_blocked_storage_is_unavailable_and_never_empty(self):
        self.game(manifest(self.store)).ask("add_one")
        tab = self.game(manifest(self.store), blocked(self.storage))
        reply = self.expect(tab.ask("load"), "unavailable", state="refused")
        self.assertIn("SecurityError", reply["message"])
        self.expect(tab.ask("commit", value={}), "protected")
        self.expect(self.game(manifest(self.store)).ask("load"), "ok", value={"n": 1})

    def test_the_first_save_asks_the_browser_to_keep_it(self):
        refusing = "globalThis.asked = 0; navigator.storage.persist = () => Promise.reject(++asked)"
        for store, expected in [(self.store, 1), ({**self.store, "persist": False}, 0)]:
            tab = self.game(manifest(store), refusing)
            tab.ask("load")
            self.assertEqual(tab.run("asked"), 0)
            self.expect(tab.ask("add_one"), "ok")
            self.expect(tab.ask("add_one"), "ok")
            self.assertEqual(tab.run("asked"), expected)

    def test_a_stale_tab_gets_a_conflict(self):
        first, second = self.game(manifest(self.store)), self.game(manifest(self.store))
        self.expect(second.ask("load"), "ok", state="missing")
        self.expect(first.ask("commit", value={"n": 7}), "ok")
        self.await_news(second)
        self.expect(second.ask("commit", value={"n": 1}), "conflict")
        self.expect(second.ask("add_one"), "ok", value={"n": 8})

    def test_a_tab_that_saves_during_an_update_is_not_overwritten(self):
        first, second = self.game(manifest(self.store)), self.game(manifest(self.store))
        second.run("meanwhile = () => new Promise(resolve => { globalThis.go_on = resolve; })")
        update = second.start("ask({do: 'add_one', slot: 'save'})")
        second.wait_for("'go_on' in globalThis")
        self.expect(first.ask("commit", value={"n": 7}), "ok")
        self.await_news(second)
        second.run("go_on()")
        self.expect(second.finish(update), "conflict")
        self.expect(first.ask("load"), "ok", value={"n": 7})

    def test_background_requests_wait_for_a_poll_and_share_one_write(self):
        tab = self.game(manifest(self.store))
        for _ in range(3):
            self.expect(tab.ask("add_one_later"), "ok", value={}, results=[])
        self.expect(tab.ask("poll"), "ok", value={"n": 3}, results=["ok"] * 3)
        self.expect(tab.ask("history"), "ok", results=[])
        self.expect(tab.ask("load"), "ok", value={"n": 3})

    def test_the_frozen_sample_opens_whole(self):
        sample = json.loads((SOURCE / f"tests/frozen/1.0/{self.store['plugin']}.json").read_text())
        tab = self.game(sample["manifest"])
        self.plant(tab, sample["stored"])
        for slot, expected in sample["slots"].items():
            self.expect(tab.ask("load", slot), "ok", state="loaded", value=expected["value"])
            entries = [row["entry"] for row in tab.ask("history", slot)["results"]]
            self.assertEqual(entries, expected["history"])


class LocalStorage(Both, BrowserTest):
    store, storage = LOCAL, "localStorage"

    def await_news(self, tab):
        """Each tab has a copy of localStorage, which hears of changes a little later."""
        tab.wait_for("'game.save.json' in localStorage")

    def plant(self, tab, stored):
        tab.run(f"void Object.assign(localStorage, {json.dumps(stored)})")

    def test_a_browser_with_none_is_unavailable(self):
        tab = self.game(manifest(LOCAL), "delete globalThis.localStorage")
        self.expect(tab.ask("load"), "unavailable")

    def test_pins_do_not_fill_the_quota(self):
        tab = self.game(manifest(LOCAL))
        for _ in range(30):
            self.expect(tab.ask("commit", value=os.urandom(100_000).hex()), "ok")
            self.expect(tab.ask("reset"), "ok")
        pins = [row for row in tab.ask("history")["results"] if row["pinned"]]
        self.assertEqual(len(pins), 3)
        self.assertEqual(pins[-1]["entry"], "000001-reset")

    def test_the_keys_of_other_programs_are_left_alone(self):
        tab = self.game(manifest({"plugin": "localstorage"}))
        tab.run(r"localStorage['\ud800'] = localStorage['__theirs'] = '\udc00'; null")
        tab.ask("add_one", "other-1")
        tab.ask("add_one", "other-1")
        self.assertEqual([row["slot"] for row in tab.ask("list")["results"]], ["other-1", "save"])
        # Their two keys, and our save, its second copy, its backup and the note of its order.
        self.assertEqual(tab.run("localStorage.length"), 6)

    def test_the_file_backend_says_what_to_do_instead(self):
        game = manifest({"plugin": "file", "root": "saves"})
        reply = self.expect(self.tab().ask("open", text=json.dumps(game)), "config")
        self.assertIn("/platforms/web/stores", reply["message"])


class IndexedDB(Both, BrowserTest):
    store, storage = INDEXED, "indexedDB"

    def await_news(self, tab):
        """There is one database for all tabs."""

    def plant(self, tab, stored):
        for key, record in stored.items():
            made = f"new Uint8Array({record})" if isinstance(record, list) else json.dumps(record)
            tab.run(f"records('game', 'saves', store => store.put({made}, {json.dumps(key)}))")

    def test_it_keeps_the_contract_with_objects_too(self):
        verdicts = self.check_contract({**INDEXED, "objects": True})
        self.assertEqual(verdicts["a_batch_is_all_or_nothing"][0], "passed")

    def test_a_read_creates_no_database(self):
        tab = self.game(manifest(INDEXED))
        self.expect(tab.ask("load"), "ok", state="missing")
        self.assertEqual(tab.run("indexedDB.databases()"), [])

    def test_a_commit_asks_for_strict_durability(self):
        tab = self.game(manifest(INDEXED), """
            const {transaction} = IDBDatabase.prototype;
            IDBDatabase.prototype.transaction = function (...given) {
                const made = transaction.apply(this, given);
                if (made.mode === "readwrite") globalThis.durability = made.durability;
                return made;
            };""")
        self.expect(tab.ask("add_one"), "ok")
        self.assertEqual(tab.run("durability"), "strict")

    def test_a_reported_save_survives_a_killed_browser(self):
        self.expect(self.game(manifest(INDEXED)).ask("commit", value={"n": 7}), "ok")
        self.browser.kill()
        self.start_browser()
        self.expect(self.game(manifest(INDEXED)).ask("load"), "ok", value={"n": 7})

    def test_a_batch_that_does_not_fit_changes_neither_save(self):
        self.browser.call("Storage.overrideQuotaForOrigin", self.tab().session,
                          origin=self.origin, quotaSize=1 << 20)
        tab = self.game(manifest(INDEXED))
        self.expect(tab.ask("batch", value=[1, 2], **{"with": "other-1"}), "ok")
        huge = os.urandom(3 << 20).hex()
        self.expect(tab.ask("batch", value=[3, huge], **{"with": "other-1"}), "full")
        self.expect(tab.ask("load"), "ok", value=1)
        self.expect(tab.ask("load", "other-1"), "ok", value=2)

    def test_four_tabs_that_retry_their_conflicts_lose_no_update(self):
        tabs = [self.game(manifest(INDEXED)) for _ in range(4)]
        count = """(async () => {
            for (let saved = 0; saved < 50;) {
                const {status, message} = await ask({do: "add_one", slot: "save"});
                if (status === "ok") saved++;
                else if (status !== "conflict") return message;
            }
            return "done";
        })()"""
        started = [(tab, tab.start(count)) for tab in tabs]
        self.assertEqual([tab.finish(call) for tab, call in started], ["done"] * 4)
        self.expect(tabs[0].ask("load"), "ok", value={"n": 200})

    def test_a_database_that_another_tab_keeps_is_busy(self):
        tab = self.game(manifest({**INDEXED, "timeout_ms": 1}))
        tab.ask("add_one")
        holder = self.tab()
        holder.run("""new Promise(holds => records("game", "saves", store => {
            const hold = () => { if (!globalThis.let_go) store.count().onsuccess = hold; };
            const first = store.count();
            first.onsuccess = () => { hold(); holds(); };
            return first;
        }))""")
        self.expect(tab.ask("add_one"), "busy")
        holder.run("globalThis.let_go = true")
        self.expect(self.game(manifest(INDEXED)).ask("load"), "ok", value={"n": 1})

    def test_json_that_an_object_would_change_stays_bytes_with_a_warning(self):
        tab = self.game(manifest({**INDEXED, "objects": True}))
        reply = self.expect(tab.ask("commit", value={"n": 1}), "ok")
        self.assertIn("stored as bytes", reply["warnings"][0])
        self.expect(tab.ask("load"), "ok", value={"n": 1})

    def test_a_record_with_no_json_form_is_damaged_and_a_reset_keeps_it(self):
        tab = self.game(manifest(INDEXED))
        tab.run("records('game', 'saves', store => store.put({n: 5n}, 'save.json'))")
        self.expect(tab.ask("load"), "damaged")
        self.expect(tab.ask("reset"), "ok")
        kept = "records('game', 'saves', store => store.getAll()).then(all => String(all[0].n))"
        self.assertEqual(tab.run(kept), "5")

    def test_a_database_without_the_object_store_is_unavailable(self):
        tab = self.game(manifest(INDEXED))
        tab.run("records('game', 'theirs', store => store.count())")
        self.expect(tab.ask("load"), "unavailable")
