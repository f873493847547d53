import pandas as pd

from tests.corpora import planted_articles, write_json_lines


def test_copies_of_a_text_fall_on_one_side_of_the_split(run, tmp_path):
    articles = planted_articles(60)
    copies = [{"id": f"copy of {each['id']}", "text": each["text"].upper()} for each in articles[:40]]
    source = write_json_lines(tmp_path / "in.jsonl", articles + copies)
    run("train", [source], tmp_path / "out", topics=3, iterations=20, test_share=0.3)
    corpus = pd.read_parquet(tmp_path / "out/corpus")
    sides = corpus.groupby(corpus.id.str.removeprefix("copy of ")).split
    assert sides.nunique().max() == 1
    assert 10 <= (sides.first() == "test").sum() <= 26
