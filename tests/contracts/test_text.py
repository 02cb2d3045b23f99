from hypothesis import given
from hypothesis import strategies as st

from deskline.contracts.text import StreamCleaner, clean

awkward = st.lists(st.sampled_from("a\0é🙂\ud83d \ude42\ufeff\ufffd"), max_size=8).map("".join)


def test_halves_are_joined_and_what_cannot_be_stored_is_replaced():
    assert clean("\ufeff\ud83d\ude42 \ude42\ud83d \0") == "\ufeff🙂 \ufffd\ufffd \ufffd"


@given(awkward)
def test_cleaned_text_can_be_stored_and_stays_as_it_is(text):
    cleaned = clean(text)

    assert b"\0" not in cleaned.encode()
    assert clean(cleaned) == cleaned


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_good_text_is_untouched_even_beside_bad(text):
    assert clean(text + "\0") == text + "\ufffd"


@given(st.lists(awkward))
def test_text_cleaned_in_pieces_equals_text_cleaned_whole(pieces):
    cleaner = StreamCleaner()

    assert "".join(map(cleaner.feed, pieces)) + cleaner.finish() == clean("".join(pieces))
