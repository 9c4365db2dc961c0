"""Vocabulary pickles: read without running their code, and written without tf.contrib."""

import io
import pickle
import pickletools
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textcnn_v1.errors import TextCNNError

_PACKAGE = "tensorflow.contrib.learn.python.learn.preprocessing"
_PROCESSOR = (f"{_PACKAGE}.text", "VocabularyProcessor")
_TOKENIZER = (f"{_PACKAGE}.text", "tokenizer")
_VOCABULARY = (f"{_PACKAGE}.categorical_vocabulary", "CategoricalVocabulary")
PROCESSOR_RULES = {"unknown_id": 0, "pad_id": 0, "pad": "end", "cut": "end"}


class Inert:
    """Stands for any allowed class or function. It only holds the attributes it is given."""

    def __init__(self, *_: object) -> None:
        pass


def _new_dict(*_: object) -> dict:
    return {}


_KERAS = """
    keras_preprocessing keras.preprocessing keras.src.preprocessing keras.src.legacy.preprocessing
    tf_keras.src.preprocessing tensorflow.python.keras.preprocessing
    tensorflow.python.keras._impl.keras.preprocessing
""".split()  # Where its Tokenizer has lived.
_ALLOWED: dict[tuple[str, str], Any] = {
    **dict.fromkeys([_PROCESSOR, _TOKENIZER, _VOCABULARY], Inert),
    **{(f"{package}.text", "Tokenizer"): Inert for package in _KERAS},
    **{
        (module, name): Inert
        for module in ("builtins", "__builtin__")
        for name in ("int", "long", "object")
    },
    **{(module, "_reconstructor"): Inert for module in ("copyreg", "copy_reg")},
    ("collections", "defaultdict"): _new_dict,
    ("collections", "OrderedDict"): OrderedDict,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        def refuse(*_: object) -> None:
            raise pickle.UnpicklingError(f"it calls {module}.{name}, and pickled code is never run")

        # A pickle can set attributes on whatever it names, so it gets throwaway copies.
        if (module, name) not in _ALLOWED:  # To name one is no harm: forks name their tokenizer.
            return type("Foreign", (), {"__new__": refuse})
        allowed = _ALLOWED[module, name]
        return type(name, (Inert,), {}) if allowed is Inert else lambda *a: allowed(*a)


def is_standard_tokenizer(value: Any) -> bool:
    return isinstance(value, type) and value.__name__ == _TOKENIZER[1]


def read_pickle(path: Path) -> Any:
    content = path.read_bytes()
    try:
        for opcode, argument, _ in pickletools.genops(content):
            # The unpickler would allocate a table as long as any index that it is given.
            if opcode.name.endswith("PUT") and (argument or 0) > len(content):
                raise pickle.UnpicklingError("it is damaged")
        return _Unpickler(io.BytesIO(content), encoding="utf-8").load()
    except Exception as error:  # Damaged pickles raise errors of every kind.
        raise TextCNNError(f"Cannot use the pickle {path}: {str(error)[:200]}.") from None


def processor_pickle(words: Sequence[str], length: int) -> bytes:
    """What `VocabularyProcessor.save` writes. Its classes are gone, so it is put together here."""

    def plain(value: Any) -> bytes:
        return pickletools.optimize(pickle.dumps(value, 2))[2:-1]

    def named(place: tuple[str, str]) -> bytes:
        return pickle.GLOBAL + "".join(f"{part}\n" for part in place).encode()

    def instance(kind: tuple[str, str], **state: bytes) -> bytes:
        items = b"".join(plain(key) + value for key, value in state.items())
        attributes = pickle.EMPTY_DICT + pickle.MARK + items + pickle.SETITEMS
        return named(kind) + pickle.EMPTY_TUPLE + pickle.NEWOBJ + attributes + pickle.BUILD

    vocabulary = instance(
        _VOCABULARY,
        _unknown_token=plain(words[0]),
        _mapping=plain({word: i for i, word in enumerate(words)}),
        _reverse_mapping=plain(list(words)),
        _support_reverse=plain(True),
        _freq=plain({}),
        _freeze=plain(True),
    )
    processor = instance(
        _PROCESSOR,
        max_document_length=plain(length),
        min_frequency=plain(0),
        vocabulary_=vocabulary,
        _tokenizer=named(_TOKENIZER),
    )
    return pickle.PROTO + b"\x02" + processor + pickle.STOP
