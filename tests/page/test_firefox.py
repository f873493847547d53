"""The main tests again, in Firefox."""

import pytest

from tests.browser import firefox
from tests.page.test_brief import (  # noqa: F401
    test_the_brief_has_each_subject_with_its_total_and_quotes_the_documents,
    test_the_brief_prints_on_one_sheet_even_with_the_longest_names,
    topics,
)
from tests.page.test_exploring import test_back_returns_to_the_same_place_in_an_unfolded_list  # noqa: F401
from tests.page.test_names import (  # noqa: F401
    test_a_theme_has_the_chart_and_the_documents_of_all_its_topics,
    test_two_tabs_keep_each_others_edits_and_discard_asks_first,
)


@pytest.fixture(scope="module")
def started_browser():
    with firefox() as started:
        yield started


def test_search_ignores_accents_dashes_and_punctuation(browser, page):
    browser.open(page)
    for query, marked in (("Bjorn Borg", "Björn Borg"), ("Diffie-Hellman?", "Diffie–Hellman")):
        browser.search(query)
        assert browser.texts(".document mark") == [marked]
