"""How a legacy model's program made ids of a text, as far as there is evidence for it.

The user's word counts first. Then comes what the files state, then what the words show, and then
the family's way, unless the words speak against it. What is left is asked, never guessed.
"""

import re
from typing import Any

import regex

from textcnn_v1.bundle import Bundle, Rule
from textcnn_v1.data.tokens import FUNCTION, LOWER_CASING, TOKENIZERS, UNSPACED
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.legacy.hints import HINT_CHOICES, Hints
from textcnn_v1.legacy.pickles import PROCESSOR_RULES
from textcnn_v1.legacy.word_lists import WordList

FEWEST_CASED = 20  # So many words in lower case, and none with a capital, are no accident.
MOST_WITHOUT_APOSTROPHE = 1000  # A longer list of English words has lost them to a cleaner.
KERAS_FILTERS = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'

_NEEDED = "tokenizer case id_offset unknown_id pad_id pad cut length".split()
_NAMES = [name for name in TOKENIZERS if name != FUNCTION]
_FORMS = {"tokenizer": "|".join(_NAMES), "unknown_id": "N|drop"}
_FORMS |= {name: "|".join(choices) for name, choices in HINT_CHOICES.items()}
_UNKNOWN = re.compile(r"[<\[_]+(?i:unk|unknown|oov)/?[>\]_]*|UNK|OOV")
_PAD = re.compile(r"[<\[_]+(?i:pad|padding)/?[>\]_]*|PAD(_ID)?")
_STAND_IN = re.compile(rf"{_UNKNOWN.pattern}|{_PAD.pattern}|<.+>|\[[A-Z]+\]|CLS|SEP")
_CLITICS = ("'s", "'ve", "n't", "'re", "'d", "'ll")


def settle(model: Bundle, found: WordList, hints: Hints) -> dict[str, Rule]:
    """Each rule that the model needs, by the name of its option."""
    given = _given(model, hints)
    words = [word for word in found.words if word and not _STAND_IN.fullmatch(word)]
    family, usual = _family_rules(model.family, found, words)
    stated = {"id_offset": 0, **found.rules}
    if stated.get("tokenizer") == "keras" and _were_segmented(words):
        del stated["tokenizer"]
    length = {} if model.any_length else {"length": model.config.sequence_length}
    repeats = given.get("repeats") or usual.get("repeats")
    shown = _shown(_numbered(found.words, given.get("id_offset", 0), repeats), words)
    if _are_characters(words) and not (usual or found.rules):
        shown["tokenizer"] = "characters"
    rules = dict.fromkeys(_NEEDED, Rule(None, "nothing"))
    if len(set(found.words)) < len(found.words) and found.kind == "list":
        rules["repeats"] = Rule(None, "nothing")
    for origin, values in (
        (f"the {family} family", {k: v for k, v in usual.items() if k in rules}),
        (f"the words in {found.name}", shown),
        (found.name, stated),
        ("the model's files", length),
        ("your option", given),
    ):
        rules |= {name: Rule(value, origin) for name, value in values.items()}
    return _with_tokenizers_own(rules, given)


def _given(model: Bundle, hints: Hints) -> dict[str, Any]:
    given = {name: getattr(hints, name) for name in [*_NEEDED, "split_at", "repeats"]}
    if callable(hints.tokenizer):
        given["tokenizer"] = FUNCTION
    elif hints.tokenizer not in (None, *_NAMES):
        raise TextCNNError(
            f"`tokenizer` must be one of {', '.join(_NAMES)}, or a function in Python; "
            f"not {hints.tokenizer!r:.40}."
        )
    if hints.length not in (None, length := model.config.sequence_length):
        raise TextCNNError(f"The model takes rows of {length} ids, which `length` cannot change.")
    for name in ("id_offset", "unknown_id", "pad_id"):
        if isinstance(given[name], int) and given[name] >= (rows := model.config.vocab_size):
            raise TextCNNError(f"`{name}` must be below {rows:,}, the rows of the embedding.")
    return {name: value for name, value in given.items() if value is not None}


def _with_tokenizers_own(rules: dict[str, Rule], given: dict[str, Any]) -> dict[str, Rule]:
    """Some tokenizers settle other rules."""
    name = rules["tokenizer"].value
    own: dict[str, Any] = {}
    if name in LOWER_CASING:
        if given.get("case") == "keep":
            raise TextCNNError(f"The tokenizer {name} lower-cases, so `case` needs another one.")
        own["case"] = "lower"
    elif name == FUNCTION:  # It gets the text as it is.
        own["case"] = "keep"
    if name == "keras" and "split_at" not in rules:
        own["split_at"] = KERAS_FILTERS
    elif name != "keras" and "split_at" not in given:
        rules.pop("split_at", None)
    return rules | {key: Rule(v, "the tokenizer") for key, v in own.items() if key not in given}


def _shown(numbered: list[str], words: list[str]) -> dict[str, Any]:
    """What the list's own words show."""
    shown: dict[str, Any] = {}
    # Words wholly in capitals may be stand-ins such as NUM, in a list that was lower-cased.
    capitals = [word for word in words if word != word.lower()]
    lower = sum(word != word.upper() for word in words)
    if any(len(word) == 1 or not word.isupper() for word in capitals) or not (capitals or lower):
        shown["case"] = "keep"
    elif not capitals and lower >= FEWEST_CASED:
        shown["case"] = "lower"
    for name, stand_in in (("unknown_id", _UNKNOWN), ("pad_id", _PAD)):
        ids = [i for i, word in enumerate(numbered) if stand_in.fullmatch(word)]
        ids += [0] * (name == "pad_id" and numbered[:1] == [""])  # Id 0 was kept free.
        if len(ids) == 1:
            shown[name] = ids[0]
    return shown


def _family_rules(family: str, found: WordList, words: list[str]) -> tuple[str, dict[str, Any]]:
    """The family whose list this is, and those of its rules that the list bears out."""
    first = "".join(found.words[:1])
    stand_ins = any(_UNKNOWN.fullmatch(word) or _PAD.fullmatch(word) for word in found.words[1:])
    like_britzs = family == "britz" and first == "<UNK>" and not (stand_ins or found.rules)
    if found.kind == "processor" or like_britzs:
        cleaned = {"tokenizer": "britz"} if _survive_cleaning(found.words[1:]) else {}
        return "britz", PROCESSOR_RULES | cleaned
    if family == "brightmart" and _PAD.fullmatch(first):
        spaced = {} if _were_segmented(words) else {"tokenizer": "brightmart"}
        # His lists of 2017 have no word for unknown ones, which get the id that pads.
        unknown = {"unknown_id": 0} if first == "PAD_ID" else {}
        return family, spaced | unknown | {"case": "keep", "pad_id": 0, "pad": "end", "cut": "end"}
    plain = found.kind == "list" and not stand_ins and not _UNKNOWN.fullmatch(first)
    if family == "gaussic" and plain and _are_characters(words):
        rules = {"tokenizer": "characters", "case": "keep", "unknown_id": "drop", "repeats": "keep"}
        return family, rules | {"pad_id": 0, "pad": "front", "cut": "front"}
    return family, {}


def _are_characters(words: list[str]) -> bool:
    return 100 * sum(len(word) > 1 for word in words) < len(words)


def _were_segmented(words: list[str]) -> bool:
    """Whether something other than spaces told where these words end, as it must in Chinese."""
    return 100 * len(list(filter(regex.compile(f"{UNSPACED}| ").search, words))) > len(words)


def _survive_cleaning(words: list[str]) -> bool:
    """Whether Britz's `clean_str` and tokenizer can have made these words."""
    if not all(map(re.compile(r"[a-z0-9']+").fullmatch, words)):
        return False
    marked = {word for word in words if "'" in word}
    # It sets a clitic apart unless that was in capitals, which not every one of its kind will be.
    split = all(c in marked or not any(word.endswith(c) for word in marked) for c in _CLITICS)
    return split and (bool(marked) or len(words) <= MOST_WITHOUT_APOSTROPHE)


def _numbered(words: list[str], offset: int, repeats: Any) -> list[str]:
    return [""] * offset + (list(dict.fromkeys(words)) if repeats == "skip" else words)


def question(rules: dict[str, Rule]) -> str | None:
    missing = [f"`{k}` {_FORMS.get(k, 'N')}" for k, rule in rules.items() if rule.value is None]
    if not missing:
        return None
    return (
        "The model's files do not tell all of how its program made ids of a text, so it takes only "
        f"ids. Look at that program, and give {'; '.join(missing)}."
    )


def vocabulary(model: Bundle, found: WordList, rules: dict[str, Rule], hints: Hints) -> Vocabulary:
    values: dict[str, Any] = {name: rule.value for name, rule in rules.items()}
    size = model.config.vocab_size
    words = _numbered(found.words, values["id_offset"], values.get("repeats"))[:size]
    return Vocabulary(
        words + [""] * (size - len(words)),
        values["tokenizer"],
        values["length"],
        None if values["unknown_id"] == "drop" else values["unknown_id"],
        pad_front=values["pad"] == "front",
        cut_front=None if values["cut"] == values["pad"] else values["cut"] == "front",
        pad_id=values["pad_id"],
        lower=values["case"] == "lower" and values["tokenizer"] not in LOWER_CASING,
        split_at=values.get("split_at", ""),
        function=hints.tokenizer if callable(hints.tokenizer) else None,
    )
