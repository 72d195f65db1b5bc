"""tutorial.py FOLDER: write there the tutorial's game and its first manifest."""

import sys
from pathlib import Path

from follow import BLOCK

page = Path(__file__).resolve().parents[2] / "docs/tutorial.md"
for name, _, text in reversed(BLOCK.findall(page.read_text(encoding="utf-8"))):
    if name:
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")
