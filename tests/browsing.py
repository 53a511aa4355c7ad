"""A report in a real browser, with the network off."""

from contextlib import contextmanager

import pandas as pd


@contextmanager
def opened(chromium, path, width=1240, media="screen"):
    """The page, which must log nothing and ask for nothing."""
    with chromium.new_context(offline=True, viewport={"width": width, "height": 1200}) as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda each: each.url.startswith(("file:", "data:", "blob:")) or complaints.append(each.url))
        page.emulate_media(media=media)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-state=drawn]")
        yield page
    assert complaints == [] and path.stat().st_size < 10e6


def downloaded(page, section):
    """A section's first table, as its button gives it."""
    with page.expect_download() as download:
        page.locator(f"#{section} .dt-button").first.click()
    return pd.read_csv(download.value.path())
