#!/usr/bin/env python3
"""Makes the manual's pictures of the text report and the HTML report, from the files of examples/underlinked.

Usage: make_pictures.py LDWHY FOLDER
"""

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD_SAMPLE = Path(__file__).resolve().parent.parent / "examples/underlinked/build.sh"
SHOWN_FOLDER = "/opt/app"  # In place of the temporary one.
ARGUMENTS = ["plugin.so", "--host", "./host"]
COLUMNS = 100
WIDTH = 880
LINE_HEIGHT = 19
PADDING = 16

STYLES = {
    "1": "font-weight: bold",
    "2": "color: #9198a1",
    "31": "color: #ff7b72",
    "32": "color: #56d364",
    "33": "color: #e3b341",
    "36": "color: #56d4dd",
}
COLORED = re.compile(r"\x1b\[([0-9;]+)m(.*?)\x1b\[0m", re.DOTALL)
# Chromium pictures a window of a given size, so the page is first asked how tall it is.
MEASURE = "<script>document.title = Math.ceil(document.documentElement.getBoundingClientRect().height)</script>"


def report(ldwhy: Path, sample: Path, *options: str) -> str:
    environment = {"PATH": os.defpath, "COLUMNS": str(COLUMNS)}
    done = subprocess.run([ldwhy, *ARGUMENTS, *options], cwd=sample, env=environment, stdout=subprocess.PIPE, text=True)
    if done.returncode != 1 or "underlinked" not in done.stdout:
        sys.exit(f"ldwhy did not find the sample's fault (exit status {done.returncode}):\n{done.stdout}")
    return done.stdout.replace(str(sample), SHOWN_FOLDER)


def terminal_page(output: str) -> str:
    def span(match: re.Match[str]) -> str:
        style = "; ".join(STYLES[code] for code in match[1].split(";"))
        return f'<span style="{style}">{match[2]}</span>'

    text = COLORED.sub(span, html.escape(f"$ ldwhy {' '.join(ARGUMENTS)}\n{output}"))
    return (
        '<!doctype html><meta charset="utf-8"><body style="margin: 0; background: #151b23; color: #e6edf3">'
        f"<pre style=\"margin: 0; padding: {PADDING}px; font: 14px/{LINE_HEIGHT}px 'DejaVu Sans Mono'\">{text}</pre>"
    )


def chromium(page: str, work: Path, height: int, action: str) -> str:
    file = work / "page.html"
    file.write_text(page, encoding="utf-8")
    options = [
        "--headless",
        "--no-sandbox",  # It refuses to start as root otherwise, and the page is our own.
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--hide-scrollbars",
        "--disable-lcd-text",
        f"--user-data-dir={work / 'profile'}",
        f"--window-size={WIDTH},{height}",
    ]
    done = subprocess.run(["chromium", *options, action, file.as_uri()], capture_output=True, text=True, timeout=300)
    if done.returncode != 0:
        sys.exit(f"chromium failed:\n{done.stderr}")
    return done.stdout


def draw(page: str, work: Path, picture: Path) -> None:
    height = re.search(r"<title>(\d+)</title>", chromium(page + MEASURE, work, 600, "--dump-dom"))
    if not height:
        sys.exit(f"chromium did not measure the page for {picture.name}")
    screenshot = work / "screenshot.png"
    chromium(page, work, int(height[1]), f"--screenshot={screenshot}")
    subprocess.run(["pngquant", "--force", "--strip", "--nofs", "--output", picture, "48", screenshot], check=True)
    print(f"{picture}: {picture.stat().st_size:,} bytes")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    ldwhy, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name).resolve()
        sample = work / "app"
        subprocess.run([BUILD_SAMPLE, sample], check=True)
        draw(terminal_page(report(ldwhy, sample, "--color", "always")), work, folder / "terminal.png")
        draw(report(ldwhy, sample, "--format", "html"), work, folder / "html-report.png")


if __name__ == "__main__":
    main()
