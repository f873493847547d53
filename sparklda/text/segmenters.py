"""Finds the words of languages that do not put spaces between them, with the extra `languages`.

Each segmenter rewrites the runs of its script with spaces between the words. Those for Japanese and Korean
know parts of speech: they give a verb in its dictionary form, and a particle or an ending as a break.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

from sparklda.errors import ConfigError

Cutter = Callable[[str], Iterable[str]]

_HAN = "\u3005\u3007\u3400-\u9fff\U00020000-\U000323af"
_JAPANESE_CONTENT = ("名詞", "動詞", "形容詞", "形状詞")
_KOREAN_NOUNS, _KOREAN_VERBS = ("NNG", "NNP", "XR", "SH", "UN"), ("VV", "VA")
# One that opens a run belongs to the Latin word or the number before it.
_KOREAN_PARTICLE = re.compile(r"^(?:[을를은는이가의와과도로]|에서?|으로)\b")


def _dictionary() -> Cutter:
    from icu4py.breakers import WordBreaker

    return lambda run: WordBreaker(run, "und")


def _chinese() -> Cutter:
    import rjieba

    by_dictionary = _dictionary()

    def cut(run: str) -> Iterable[str]:
        # jieba finds names that ICU cuts up, but it knows only simplified characters.
        is_simplified = b"?" not in run.encode("gb2312", "replace")
        return rjieba.cut(run) if is_simplified else by_dictionary(run)

    return cut


def _japanese() -> Cutter:
    from sudachipy import Dictionary

    dictionary = Dictionary(dict="small")
    is_content = dictionary.pos_matcher(lambda tags: tags[0] in _JAPANESE_CONTENT and tags[1] != "数詞")

    def cut(run: str) -> Iterable[str]:
        # A tokenizer is cheap to make, and two threads cannot share one.
        found = dictionary.tokenizer(fields={"pos", "dictionary_form"}).tokenize(
            unicodedata.normalize("NFC", run)
        )
        return [word.dictionary_form().lower() if is_content(word) else "|" for word in found]

    return cut


def _korean() -> Cutter:
    from kiwipiepy import Kiwi

    kiwi = Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)

    def cut(run: str) -> Iterable[str]:
        run = _KOREAN_PARTICLE.sub("", run)
        for word in kiwi.tokenize(run):
            if word.tag.startswith(_KOREAN_VERBS):
                # A syllable that stands alone, such as 산 (mountain), is more often a noun than a participle.
                spelled = run[max(word.start - 1, 0) : word.start + 2].split()
                yield run[word.start] if spelled == [run[word.start]] else word.lemma
            else:
                yield word.form if word.tag in _KOREAN_NOUNS else "|"

    return cut


# What makes each cutter, and its runs. They are bounded, since Sudachi refuses long input.
_SEGMENTERS: dict[str, tuple[Callable[[], Cutter], str]] = {
    "chinese": (_chinese, f"[{_HAN}]{{1,4000}}"),
    "japanese": (_japanese, f"[{_HAN}\u3041-\u30ff]{{1,4000}}"),
    "korean": (_korean, "[가-힣][가-힣 ]{0,4000}"),
    "dictionary": (_dictionary, "[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]{1,4000}"),
}


@cache
def segmenter(name: str, language: str) -> Callable[[str], str]:
    make, script = _SEGMENTERS[name]
    try:
        cut = make()
    except ImportError as error:
        raise ConfigError(
            f"finding the words of the language {language!r} takes more packages: "
            "in a clone of sparklda, pip install '.[languages]'"
        ) from error
    runs = re.compile(script)
    return lambda text: runs.sub(lambda run: f" {' '.join(cut(run[0]))} ", text)
