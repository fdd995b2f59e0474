"""Renders the top of the page of two saved runs as docs/images/comparison.png.

python benchmarks/screenshot.py A.json B.json    needs Playwright, and Chromium on PATH
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "comparison.png"
WIDTH, MARGIN = 1200, 12


def main(runs: list[str]) -> None:
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not runs or not program:
        sys.exit(__doc__)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        html = Path(folder) / "page.html"
        # Runs are labelled by their files, and the picture should hold no folder's name.
        names = [Path(shutil.copy(run, folder)).name for run in runs]
        if len(set(names)) < len(names):
            sys.exit("the runs need different file names")
        subprocess.run([sys.executable, "-m", "ftest", "report", *names, "-o", html], cwd=folder, check=True)
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, color_scheme="light", offline=True)
        page.goto(html.as_uri())
        bottom = page.locator(".questions + .note").evaluate("note => note.getBoundingClientRect().bottom")
        top = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN}
        page.screenshot(path=PICTURE, full_page=True, clip=top)
    print(f"wrote {PICTURE}")


if __name__ == "__main__":
    main(sys.argv[1:])
