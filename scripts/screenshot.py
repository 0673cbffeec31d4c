"""Retakes docs/screenshot.png: the page over examples/, under the starter model.

It needs chromium on PATH and a Chinese font, as Debian's chromium and fonts-noto-cjk give.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from duoyi_server import serving
from playwright.sync_api import sync_playwright

from duoyi.search import Index

ROOT = Path(__file__).resolve().parents[1]
WIDTH = 920


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--query", default="苹果发布新手机")
    parser.add_argument("--lang", default="en", choices=["en", "zh"])
    parser.add_argument("--hits", type=int, default=4, help="how many the picture shows")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "screenshot.png")
    chosen = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH; install it")

    with TemporaryDirectory() as folder:
        with Index(folder) as index:
            index.index(ROOT / "examples")
        with serving(folder) as url, sync_playwright() as playwright:
            # Grey antialiasing suits any screen, and packs smaller.
            browser = playwright.chromium.launch(
                executable_path=chromium, args=["--disable-lcd-text"]
            )
            page = browser.new_page(
                viewport={"width": WIDTH, "height": 2000}, device_scale_factor=1.25
            )
            page.goto(f"{url}/?{urlencode({'q': chosen.query, 'lang': chosen.lang})}")
            page.locator(".opener").first.click()
            bottom = (
                page.locator(".hit")
                .all()[: chosen.hits][-1]
                .evaluate("hit => hit.getBoundingClientRect().bottom")
            )
            page.screenshot(
                path=chosen.out, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom}
            )
    print(f"Wrote {chosen.out} ({chosen.out.stat().st_size // 1000} kB)")


if __name__ == "__main__":
    main()
