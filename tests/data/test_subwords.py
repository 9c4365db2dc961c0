from textcnn_v1.data.vocabulary import Vocabulary

WORDS = ["<PAD>", "<UNK>", "un", "unkind", "##ness", "##kind", "##n", "kind"]


def test_an_unknown_word_is_read_as_its_longest_known_subwords():
    vocabulary = Vocabulary(WORDS, "unicode", 5, 1, subwords=True)
    assert vocabulary.encode(["Unkindness kindly kind"]).ids.tolist() == [[3, 4, 1, 7, 0]]
    assert vocabulary.tokens("Unkindness kindly") == ["unkind", "##ness", "kindly", "", ""]
