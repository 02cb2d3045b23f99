from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from deskline.contracts.usage import Price, Tokens

amounts = st.integers(0, 10**12)


def test_cached_tokens_are_part_of_the_input_and_cost_their_own_price():
    price = Price(input=1_000_000, cached_input=100_000, output=2_000_000)

    assert price.cost_micros(Tokens(input=1000, cached_input=900, output=0)) == 190


@given(st.builds(Price, amounts, amounts, amounts), amounts, amounts, amounts)
def test_a_cost_is_exact_but_for_rounding_up(price, fresh, cached, output):
    exact = Fraction(
        fresh * price.input + cached * price.cached_input + output * price.output, 10**6
    )

    assert 0 <= price.cost_micros(Tokens(fresh + cached, cached, output)) - exact < 1
