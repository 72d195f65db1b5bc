"""Saves travel between the platforms of the SDK. Each run of the tutorial's game adds 100 coins.

KEEPSAKE_WEB_BUILD names the stage's folder, which archives.sh describes.
"""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from browser import SOURCE, BrowserTest

WORK = Path(os.environ["KEEPSAKE_WEB_BUILD"])
RUNNERS = {"linux-x86_64": [], "linux-arm64": ["qemu-aarch64"], "windows-x86_64": ["wine"]}


def run(platform, program, *arguments, folder):
    suffix = ".exe" if "windows" in platform else ""
    environment = {**os.environ, "WINEPATH": str(WORK / "sdk" / platform / "bin")}
    command = [*RUNNERS[platform], f"{WORK / program}{suffix}", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def tool(platform, *arguments, folder):
    return run(platform, f"sdk/{platform}/bin/keepsake", *arguments, folder=folder)


class Travel(BrowserTest):
    def folder_with(self, manifest, slot, save):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        (folder / "keepsake.json").write_text(json.dumps(manifest))
        (folder / "saves").mkdir()
        if save:
            (folder / f"saves/{slot}.sav").write_bytes(save)
        return folder

    def play_in_a_browser(self, manifest, slot, save):
        store = {"plugin": "indexeddb", "database": os.urandom(8).hex()}
        # The starter has a section of its own for the web, which names the database for the game.
        manifest = json.dumps({"platforms": {"web": {"stores": {"disk": store}}}, **manifest,
                               "game": store["database"]})
        shelf = self.tab()  # The agent's page, for its way into IndexedDB.
        records = f"records('{store['database']}', 'saves', store => store"
        if save:
            shelf.run(f"{records}.put(new Uint8Array({list(save)}), '{slot}.sav'))")
        status, output = self.tab("tests/sdk/game.html").run(
            f"play('/games/web/delve.js', {json.dumps(manifest)}, '{slot}')")
        self.assertEqual(status, 0, output)
        return output, bytes(shelf.run(f"{records}.get('{slot}.sav')).then(bytes => [...bytes])"))

    def play(self, platform, manifest, slot, save=None):
        """Returns what the game printed, and its save."""
        if platform == "web":
            return self.play_in_a_browser(manifest, slot, save)
        folder = self.folder_with(manifest, slot, save)
        output = run(platform, f"games/{platform}/delve", slot, folder=folder)
        return output, (folder / f"saves/{slot}.sav").read_bytes()

    def check_every_pair(self, manifest, slot, menu):
        platforms = [*RUNNERS, "web"]
        saves = {platform: self.play(platform, manifest, slot)[1] for platform in platforms}
        for first, second in itertools.permutations(platforms, 2):
            with self.subTest(saved_on=first, loaded_on=second):
                output, save = self.play(second, manifest, slot, saves[first])
                self.assertEqual(output, menu)
                folder = self.folder_with(manifest, slot, save)
                coins = tool("linux-x86_64", "get", slot, "/coins", folder=folder)
                self.assertEqual(coins, "200\n")

    def test_with_the_manifest_of_the_tutorial(self):
        manifest = json.loads((WORK / "tutorial/keepsake.json").read_text())
        self.check_every_pair(manifest, "story-1", "story-1: Mines\n")

    def test_with_the_starter_manifest(self):
        manifest = json.loads((WORK / "starter.json").read_text())
        manifest["stores"]["disk"]["root"] = "saves"
        self.check_every_pair(manifest, "save", "")

    def test_the_frozen_samples_open(self):
        samples = ["1.0/adventure", "1.0/cbor", "1.0/lmdb", "1.0/seal", "1.0/zstd", "1.1/deflate"]
        for platform, sample in itertools.product(RUNNERS, samples):
            folder = self.folder / platform / sample
            shutil.copytree(SOURCE / "tests/frozen" / sample, folder)
            expected = json.loads((folder / "expected.json").read_text())
            keys = [f"--define={name}={key}" for name, key in expected.get("provide", {}).items()]
            for slot, holds in expected["slots"].items():
                if "value" in holds:
                    value = tool(platform, *keys, "--json", "get", slot, folder=folder)
                    self.assertEqual(json.loads(value), holds["value"], (platform, sample, slot))
