"""Exported models, used as their tools' users use them."""

from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver.support.wait import WebDriverWait

from sparklda.lda import interchange
from sparklda.lda.topic_model import TopicModel
from tests.browser import chromium

WORDS = [f"{subject}{number}" for subject in ("oven", "sail", "star") for number in range(10)]
COUNTS = np.kron(np.eye(3), np.arange(400, 600, 20)[:, None]).astype(np.float32)
MODEL = TopicModel.from_counts(COUNTS, 0.1, 0.01)


def test_gensims_update_moves_one_topic_and_keeps_the_others():
    pytest.importorskip("gensim")
    lda = interchange.to_gensim(MODEL, WORDS)
    lda.update([lda.id2word.doc2bow(["oven0"] * 20)] * 10)
    topics = lda.get_topics()
    assert topics[0, 0] > 1.2 * MODEL.probabilities[0, 0]
    assert topics[0, 1:10].sum() > 0.5
    np.testing.assert_allclose(topics[1:], MODEL.probabilities[1:], atol=1e-3)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_in_pyldavis_a_word_inflates_the_circle_of_its_own_topic(tmp_path):
    vis = pytest.importorskip("pyLDAvis")
    prepared = vis.prepare(**interchange.to_pyldavis(MODEL, WORDS, COUNTS.sum(axis=1)), n_jobs=1)
    scripts = [Path(vis.__file__).parent / "js" / name for name in ("d3.v5.min.js", "ldavis.v3.0.0.js")]
    (page := tmp_path / "vis.html").write_text(
        "".join(f'<script src="{script.as_uri()}"></script>' for script in scripts)
        + f'<div id="vis"></div><script>new LDAvis("#vis", {prepared.to_json()})</script>'
    )
    hover = """
        const word = [...document.querySelectorAll(".terms")].find((each) => each.textContent == arguments[0])
        word.dispatchEvent(new MouseEvent("mouseover"))
    """
    moving = "return d3.selectAll('.dot').nodes().some((circle) => circle.__transition)"
    radii = "return d3.selectAll('.dot').nodes().map((circle) => circle.r.baseVal.value)"
    with chromium() as browser:
        browser.open(page)
        assert "circle 1 is sparklda's topic 0" in browser.run("return document.body.textContent")
        for topic in range(3):
            browser.run(hover, WORDS[10 * topic])
            WebDriverWait(browser.driver, 30, 0.1).until_not(lambda _: browser.run(moving))
            assert np.flatnonzero(browser.run(radii)).tolist() == [topic]
