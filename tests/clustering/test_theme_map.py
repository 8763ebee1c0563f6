import pytest

from rulemill import HebbianClusterer
from rulemill.files.theme_map import render_theme_map
from tests.clustering.planted import planted

MARKUP = '"></svg><script>window.ran = true</script><img src="x.png"> {{ 1 + 1 }} soup bread'


def map_of(texts, title="ideas.csv"):
    return render_theme_map(HebbianClusterer(language="en", encoder="none", random_state=0).fit(texts), texts, title)


def test_the_map_works_offline_and_shows_text_as_text(browser):
    texts = [*planted()[0], MARKUP]
    with browser.new_page() as page:
        requests = []
        page.on("request", requests.append)
        page.set_content(map_of(texts, title="<b>ideas</b>"))
        assert page.inner_text("h1") == "Themes of <b>ideas</b>"
        assert (page.locator("circle").count(), page.locator("details").count()) == (91, 3)
        page.locator("circle").last.hover()
        assert page.inner_text("#tip") == MARKUP
        assert page.evaluate("window.ran") is None

        page.fill("input", "GOAL")
        assert page.locator("circle:not(.dim)").count() == sum("goal" in text for text in texts)
        page.fill("input", "")
        page.locator("summary").last.click()
        page.wait_for_selector("circle.dim")
        assert page.locator("circle:not(.dim)").count() == int(page.locator("summary span").nth(6).inner_text())
        assert requests == []


@pytest.mark.parametrize("texts", [["one"], ["", "!"], ["soup", "soup!", "goal \ud800"], ["same"] * 9], ids=range(4))
def test_a_map_of_next_to_nothing(texts):
    assert map_of(texts).encode().count(b"<circle") == len(set(texts))
