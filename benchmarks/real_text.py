"""Mixed languages, near copies and unlike texts, planted in real corpora.

Usage: python -m benchmarks.real_text mixed MAIN.parquet OTHER.parquet
       python -m benchmarks.real_text copies|unlike CORPUS.parquet...

Each table has a column `text`. Models are trained by words alone, on at most --rows of each.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

import sparklda
from sparklda.text.detection import likeliest_language
from sparklda.text.languages import Language

_TOPICS, _PLANTED, _LEAST_WORDS, _CHANGED_SHARE = 20, 300, 12, 0.05


def read_texts(path: str, rows: int) -> list[str]:
    texts = next(pq.ParquetFile(path).iter_batches(5 * rows, columns=["text"]))["text"].to_pandas()
    return list(texts.dropna().drop_duplicates().sample(frac=1, random_state=0)[:rows])


@contextmanager
def trained(texts: list[str]) -> Iterator[tuple[sparklda.Model, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
        yield sparklda.fit(frame, topics=_TOPICS, embeddings="none", out=folder), Path(folder)


def mixed(main: list[str], other: list[str]) -> None:
    """A function word of only one language, such as "war", is listed with its topic, to be read."""
    codes = [likeliest_language(each[:100]) or "en" for each in (main, other)]
    stopped = Language.of(codes[0]).with_others(codes).as_one().stop_words
    for share in 0.3, 0.04:
        size = int(min(len(main) / (1 - share), len(other) / share))
        with trained(main[: round(size * (1 - share))] + other[: round(size * share)]) as (model, _):
            topics = model.topics(10)["words"]
        print(f"== {share:.0%} of {size:,} texts: function words among the top ten")
        for words in topics:
            if found := [word for word in words if word in stopped]:
                print(f"{', '.join(found)}, in: {' '.join(words)}")


def edited(text: str, kind: int, words: list[str], random: np.random.Generator) -> str:
    own = text.split(" ")
    if kind == 0:
        for place in random.choice(len(own), max(round(_CHANGED_SHARE * len(own)), 1), replace=False):
            own[place] = words[random.integers(len(words))]
        return " ".join(own)
    return f"RT @reader: {text} https://example.org/a" if kind == 1 else " ".join(own[: -len(own) // 10])


def copies(name: str, texts: list[str]) -> None:
    """Copies have a twentieth of their words replaced, a handle and a link added, or their last tenth cut.

    A false one joins two texts of the corpus, which may have near copies of its own.
    """
    random, words = np.random.default_rng(0), " ".join(texts[:500]).split()
    sources = [row for row, text in enumerate(texts) if len(text.split(" ")) >= _LEAST_WORDS][:_PLANTED]
    planted = [edited(texts[row], number % 3, words, random) for number, row in enumerate(sources)]
    with trained(texts + planted) as (_, folder):
        groups = pd.read_parquet(folder / "copies")
    original = dict(zip(groups.id.astype(int), groups.original, strict=True))
    found = sum(original.get(row, "") == original.get(len(texts) + n) for n, row in enumerate(sources))
    own = [group for row, group in original.items() if row < len(texts)]
    left_out = len(groups) - groups.original.nunique()
    print(
        f"== {name}: recall {found / len(sources):.3f} of {len(sources)}, precision {found / left_out:.3f}, "
        f"with {len(own) - len(set(own))} of the corpus's own {len(texts):,} texts taken for copies"
    )


def unlike(corpora: dict[str, list[str]]) -> None:
    """A row a model, and a column for the corpus whose last fifth it is given."""
    marked = {}
    for name, texts in corpora.items():
        with trained(texts[: -len(texts) // 5]) as (model, _):
            marked[name] = {
                other: model.infer(each[-len(each) // 5 :])["is_unlike_corpus"].mean()
                for other, each in corpora.items()
            }
    print(pd.DataFrame(marked).T.round(3).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["mixed", "copies", "unlike"])
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--rows", type=int, default=4000)
    options = parser.parse_args()
    corpora = {Path(path).stem: read_texts(path, options.rows) for path in options.inputs}
    if options.check == "mixed":
        mixed(*corpora.values())
    elif options.check == "unlike":
        unlike(corpora)
    else:
        for name, texts in corpora.items():
            copies(name, texts)


if __name__ == "__main__":
    main()
