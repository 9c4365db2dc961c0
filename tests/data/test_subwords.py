from textcnn_v1.config import preset_config
from textcnn_v1.data.pipelines import PIPELINES
from textcnn_v1.data.vocabulary import Vocabulary

WORDS = ["<PAD>", "<UNK>", "un", "unkind", "##ness", "##kind", "##n", "kind"]


def read(text, training_texts):
    vocabulary = PIPELINES["unicode"].fit(None, training_texts, preset_config())
    return [vocabulary.words[i] for i in vocabulary.encode([text]).ids[0] if i]


def test_an_unknown_word_is_read_as_its_longest_known_subwords():
    vocabulary = Vocabulary(WORDS, "unicode", 5, 1, subwords=True)
    assert vocabulary.encode(["Unkindness kindly kind"]).ids.tolist() == [[3, 4, 1, 7, 0]]
    assert vocabulary.tokens("Unkindness kindly") == ["unkind", "##ness", "kindly", "", ""]


def test_a_text_of_subwords_alone_has_no_known_word():
    encoded = Vocabulary(WORDS, "unicode", 5, 1, subwords=True).encode(["unn x", "unn un", "un"])
    assert encoded.unknown.tolist() == [True, False, False]


def test_subwords_are_letters_and_what_four_words_share():
    texts = ["darkness illness fitness sadness", "kind badly madly oddly"]
    expected = ["kind", "##ness", "kind", "##d", "##l", "##y", "<UNK>"]
    assert read("kindness kinddly quiz", texts) == expected


def test_the_length_leaves_room_for_subwords_where_words_are_rare():
    rare = [" ".join(f"w{n}x{i}" for i in range(20)) for n in range(10)]
    lengths = [
        PIPELINES["unicode"].fit(None, texts, preset_config(subwords=subwords)).room
        for texts, subwords in ((rare, True), (rare, False), (rare * 2, True))
    ]
    assert lengths == [120, 40, 40]


def test_a_hangul_subword_may_be_two_syllables():
    assert read("음악에서", ["음악 집에서 학교에서 영화에서 길에서"]) == ["음악", "##에서"]


def test_frequent_han_pairs_are_taken_from_the_left_and_never_across_a_space():
    texts = ["北京", "京剧", "a b", "a,"] * 3 + ["上海"] * 2
    assert read("北京剧 北 京剧 上海 a,", texts) == "北京 剧 北 京剧 上 海 a ,".split()
