"""The rules of `data.tokens` for the `tokenizers` library, kept only if they give our ids."""

import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Literal

from tokenizers import Padding, Regex, Tokenizer, Truncation, models, pre_tokenizers, processors
from tokenizers.normalizers import NFKC, Lowercase, Normalizer, Replace, Sequence

from textcnn_v1.data import subwords, tokens
from textcnn_v1.data.vocabulary import Vocabulary

_SPACE = r"\s\x1c-\x1f"  # Python's spaces.
_FINAL_SIGMA = r"(?<=\p{Cased}\p{Case_Ignorable}*)Σ(?!\p{Case_Ignorable}*\p{Cased})"
_PROCESSOR_TOKEN = tokens.PROCESSOR_TOKEN.pattern.replace(r"\w", r"\p{L}\p{N}_")  # As `re` has it.
_PROBES = [
    "",
    " DON'T (buy) it,\tit's  a re-run?! \t HTMLParser x\x1cy\n",
    "Ｆｕｌｌ　ｗｉｄｔｈ ½ ΟΔΟΣ İ cafe\u0301 it’s so\u00adft 한국어는 日本語's 😀",
]


def tokenizer_json(vocabulary: Vocabulary) -> str | None:
    """None for rules that the library cannot follow, such as dropping unknown words."""
    if not (rules := _rules(vocabulary)) or vocabulary.unknown_id is None or vocabulary.split_at:
        return None
    index, unknown = vocabulary.index, vocabulary.words[vocabulary.unknown_id]
    tokenizer = Tokenizer(
        models.WordPiece(
            index,
            unk_token=unknown,
            continuing_subword_prefix=subwords.INNER,
            max_input_chars_per_word=subwords.LONGEST_WORD,
        )
        if vocabulary.subwords
        else models.WordLevel(index, unk_token=unknown)
    )
    tokenizer.normalizer = Sequence([*(_lower_case() if vocabulary.lower else []), *rules[0]])
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(rules[1]), "removed", invert=True)
    if vocabulary.margin:
        template: list[dict] = [{"ids": [0] * vocabulary.margin}, {"seq": "A"}]
        tokenizer.post_processor = processors.TemplateProcessing(template)
    side: Literal["left", "right"] = "left" if vocabulary.pad_front else "right"
    tokenizer.padding = Padding(direction=side, pad_id=vocabulary.pad_id, length=vocabulary.length)
    side = "left" if vocabulary.cuts_front else "right"
    tokenizer.truncation = Truncation(max_length=vocabulary.length, direction=side)

    with tempfile.TemporaryDirectory() as folder:
        tokenizer.save(file := Path(folder, "tokenizer.json"))
        written, content = Tokenizer.from_file(file).compile(), file.read_text(encoding="utf-8")
    some = vocabulary.words[:: 1 + len(vocabulary) // 200]
    some.append(max(vocabulary.words, key=len))
    texts = [*_PROBES, *some, "".join(some), " ".join(some * (1 + vocabulary.length // len(some)))]
    theirs = [list(encoding.ids) for encoding in written.encode_batch(texts)]
    return content if theirs == vocabulary.encode(texts).ids.tolist() else None


def _rules(vocabulary: Vocabulary) -> tuple[list[Normalizer], str] | None:
    """How a text is normalised, and the pattern of a token."""
    match vocabulary.tokenizer:
        case "unicode":
            steps = [_replace(f"[{_SPACE}]", " "), _replace(tokens.INVISIBLE.pattern, ""), NFKC()]
            steps += [*_lower_case(), Replace("\u2019", "'")]
            return steps, _han_pairs(vocabulary) + tokens.UNICODE_TOKEN.pattern
        case "britz":  # The marks that `clean` sets apart are no tokens here.
            clitics = f"(?={tokens.SPACED_OUT.pattern})"
            steps = [_replace(tokens.ERASED.pattern, " "), _replace(clitics, " "), Lowercase()]
            return steps, _PROCESSOR_TOKEN
        case "britz-uncleaned":
            return [], _PROCESSOR_TOKEN
        case "brightmart":
            ends = _replace(rf"\A[{_SPACE}]+|[{_SPACE}]+\z", "")
            return [ends], f"[^{_SPACE}](?:[^ ]*[^{_SPACE}])?|(?<= )[{_SPACE}&&[^ ]]+(?= )"
    return None


def _han_pairs(vocabulary: Vocabulary) -> str:
    """A first branch of the token's pattern, for the pairs that `subwords` joins."""
    seconds: dict[str, str] = defaultdict(str)
    for first, second in filter(subwords.HAN_PAIR.fullmatch, vocabulary.words):
        seconds[first] += second
    pairs = "|".join(f"{first}[{others}]" for first, others in seconds.items())
    return f"(?:{pairs})|" if pairs and vocabulary.subwords else ""


def _lower_case() -> list[Normalizer]:
    return [_replace(_FINAL_SIGMA, "ς"), Lowercase()]


def _replace(pattern: str, content: str) -> Normalizer:
    return Replace(Regex(pattern), content)
