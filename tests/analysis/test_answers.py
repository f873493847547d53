import pytest

from sparklda.analysis.study.answers import answers, by_setting, compared_topic_counts
from sparklda.report.study_tables import study_tables
from tests.metrics import model_row

FULL = model_row(seconds=100, perplexity=1000, npmi=0.2)


def test_the_answer_is_the_quickest_within_both_margins_with_summarizing_counted():
    rows = [
        FULL,
        model_row("first", 0.1, seconds=5, perplexity=1011, npmi=0.2),
        model_row("first", 0.2, seconds=10, perplexity=1000, npmi=0.189),
        model_row("first", 0.3, seconds=19, perplexity=1010, npmi=0.19),
        model_row("first", 0.4, seconds=30, perplexity=1001, npmi=0.2),
    ]
    (answer,) = answers(by_setting(rows))
    assert (answer["rate"], answer["is_within_margins"], answer["time_saved"]) == (
        0.3,
        True,
        pytest.approx(0.8),
    )


def test_when_no_setting_meets_both_margins_it_says_so_and_gives_the_nearest():
    rows = [
        model_row(seconds=9, perplexity=1000, npmi=-0.2),
        model_row("artex", 0.3, seconds=50, perplexity=1020, npmi=-0.1),
    ]
    (answer,) = answers(by_setting(rows))
    assert (answer["summarizer"], answer["is_within_margins"]) == ("artex", False)


def test_seeds_are_averaged_so_that_one_lucky_seed_does_not_win():
    lucky = [
        model_row("first", 0.1, seconds=1, perplexity=value, npmi=0.2, seed=seed)
        for seed, value in enumerate([990, 1050, 1110])
    ]
    settings = by_setting([FULL, *lucky])
    assert [(row["seeds"], row["perplexity"], row["perplexity_sd"]) for row in settings] == [
        (3, 1050, 60),
        (1, 1000, None),
    ]
    assert answers(settings)[0]["summarizer"] == "full"


def test_a_seed_that_is_trained_again_counts_once():
    studied = [model_row(seconds=10, perplexity=1000 + 10 * seed, npmi=0.2, seed=seed) for seed in range(2)]
    again = studied[0] | {"model": "default", "train_core_seconds": 50}
    assert by_setting([again, *studied]) == by_setting(studied)


@pytest.mark.parametrize(
    ("perplexity", "npmi", "is_chosen"),
    [(1005, 0.195, False), (1030, 0.21, False), (1005, 0.21, True), (980, 0.19, True)],
    ids=["about equal", "a trade", "more coherent", "less perplexed"],
)
def test_a_setting_slower_than_the_baseline_must_be_clearly_better(perplexity, npmi, is_chosen):
    rows = [
        model_row(seconds=10, perplexity=1000, npmi=0.19),
        model_row("artex", 0.3, seconds=30, perplexity=perplexity, npmi=npmi),
        model_row("first", 0.1, seconds=1, perplexity=1500, npmi=0.204),
    ]
    assert answers(by_setting(rows))[0]["summarizer"] == ("artex" if is_chosen else "full")


def test_the_papers_tables_average_over_rates_and_leave_out_finished_models_and_controls():
    rows = [
        FULL,
        model_row("first", 0.1, seconds=10, perplexity=1300, npmi=0.1),
        model_row("first", 0.5, seconds=50, perplexity=1100, npmi=0.1),
        model_row("first", 0.5, seconds=60, perplexity=900, npmi=0.1, finish_passes=5),
        model_row(seconds=1, perplexity=5000, npmi=0.1, control_for="first 50%", sketch_sampled=True),
    ]
    tables = {name: table.to_pylist() for name, table in study_tables(by_setting(rows), [], []).items()}
    assert [(row["summarizer"], row["perplexity"]) for row in tables["figure_5"]] == [
        ("first", 1200),
        ("full", 1000),
    ]
    assert [row["perplexity"] for row in tables["figure_6"]] == [1300, 1100, 1000]
    (saved,) = tables["table_4"]
    assert (saved["time_saved"], saved["time_saved_with_summarizing"]) == pytest.approx((0.7, 0.69))


def test_numbers_of_topics_are_compared_by_their_gain_and_by_coherence():
    # Gains over 2,000 are 0.51, 0.68 and 0.69 nats.
    rows = [
        model_row(seconds=1, perplexity=perplexity, npmi=npmi)
        | {"topics": topics, "options": f'{{"topics": {topics}}}', "unigram_perplexity": 2000}
        for topics, perplexity, npmi in [(10, 1200, 0.3), (20, 1010, 0.2), (40, 1000, 0.1)]
    ]
    (line,) = compared_topic_counts(answers(by_setting(rows)), rows)
    assert "20 topics are the fewest" in line
    assert "10 are the most coherent" in line
    assert not list(compared_topic_counts(answers(by_setting(rows[:1])), rows))
