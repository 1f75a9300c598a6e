"""Every link of the README and the docs leads somewhere, and the README lists every page."""

import re

from harness import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def links(text):
    targets = re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`]*`", "", text))
    return [target for target in targets if not target.startswith("https://")]


def anchors(page):
    """As GitHub makes them from the headings."""
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    # A heading that comes twice would lead to the first, whichever was meant.
    return target.exists() and (not anchor or anchors(target).count(anchor) == 1)


def test_links_and_anchors_resolve():
    found = [(page, link) for page in [README, *PAGES] for link in links(prose(page))]
    assert len(found) > 100
    assert [(page.name, link) for page, link in found if not resolves(page, link)] == []


def test_a_wrong_link_is_noticed():
    assert resolves(README, "docs/record.md#exit-status")
    assert not any(resolves(README, link) for link in ("docs/no.md", "docs/record.md#no", "#no"))


def test_the_readme_lists_each_page_once():
    listed = re.findall(r"^\| \[[^]]*\]\((docs/[^)]*)\)", README.read_text(), re.M)
    assert sorted(listed) == sorted(f"docs/{page.name}" for page in PAGES)
