import json

import pytest

from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.store.steering import read_steering

EMPTY = Steering()


def test_lists_grow_in_order_without_repeats_and_leave_the_original_alone():
    steering = EMPTY.pin([("hotel", ("inn", "motel"))]).pin([("hotel", ("lodge", "inn"))])
    assert steering.pinned == {"hotel": ("inn", "motel", "lodge")}
    assert not EMPTY.pinned


def test_a_relative_is_either_pinned_or_blocked():
    steering = EMPTY.pin([("hotel", ("inn", "motel"))]).block([("Hotels", ("Inns",))])
    assert steering == Steering({"Hotels": ("Inns",)}, {"hotel": ("motel",)})
    assert steering.pin([("hotel", ("inn",))]) == Steering({}, {"hotel": ("motel", "inn")})


def test_a_wholly_blocked_word_stays_so_until_it_is_wholly_unblocked():
    steering = EMPTY.pin([("hotel", ("inn",))]).block([("hotel", ())])
    assert steering == Steering({"hotel": ()}, {})
    assert (
        steering.block([("hotel", ("inn",))]) == steering.unblock([("hotel", ("inn",))]) == steering
    )
    assert steering.pin([("hotel", ("inn",))]).blocked == {"hotel": ()}
    assert steering.unblock([("HOTELS", ())]) == EMPTY


def test_taking_off_the_last_relative_does_not_block_the_whole_word():
    assert EMPTY.block([("hotel", ("inn",))]).unblock([("hotel", ("inn",))]) == EMPTY


@pytest.mark.parametrize("lists", [[], {"hotel": "inn"}, {"hotel": (1,)}])
def test_saved_lists_of_another_shape_are_refused(lists):
    with pytest.raises(ValueError, match="list of words"):
        read_steering(json.dumps({"pinned": lists}).encode(), b"")
