"""Follow a page of the manual in the current folder, as its reader would.

A fenced block after `<!-- NAME -->` is written to the file NAME. In a `console` block each `$ `
line is run, and must print the lines that follow it, where `...` stands for any text.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"(?:^<!-- (\S+) -->\n)?^```(\w*)\n(.*?)^```$", re.M | re.S)


def run(command: str, expected: str) -> None:
    result = subprocess.run(
        ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    pattern = ".*".join(map(re.escape, expected.split("...")))
    failed_silently = result.returncode != 0 and not expected
    if failed_silently or not re.fullmatch(pattern, result.stdout):
        sys.exit(f"$ {command}\nexited {result.returncode} with:\n{result.stdout}not:\n{expected}")


def follow(page: str) -> int:
    commands = 0
    for name, language, text in BLOCK.findall(page):
        if name:
            Path(name).write_text(text, encoding="utf-8")
        elif language == "console":
            for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
                run(*step.split("\n", 1))
                commands += 1
    return commands


if __name__ == "__main__":
    if follow(Path(sys.argv[1]).read_text(encoding="utf-8")) == 0:
        sys.exit("the page shows no command")
