"""The rule that says which values are open."""

import operator
import pickle

import numpy as np
import pytest
import zarr
from helpers import passable
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays, integer_dtypes, unsigned_integer_dtypes

from voxpath.formats import Volume, read_one
from voxpath.scene.openness import OpenRule, open_rule

COMPARE = {"": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt}
PHASES = Volume(np.array([0, 0, 85, 170], np.uint8).reshape(1, 2, 2), source="a.tif")


@given(
    arrays(integer_dtypes() | unsigned_integer_dtypes() | st.just(bool), 8),
    st.sampled_from(list(COMPARE)),
    st.integers(-300, 300) | st.integers(-(2**65), 2**65) | st.sampled_from([0.5, -7.25]),
)
def test_a_rule_agrees_with_python_on_any_integer_type(values, comparison, number):
    rule = OpenRule.parse(f" {comparison} {number}")
    assert rule(values).tolist() == [COMPARE[comparison](v, number) for v in values.tolist()]
    assert OpenRule.parse(str(rule)) == rule == pickle.loads(pickle.dumps(rule))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize(
    ("text", "matches"),
    [("0.1", [1]), ("<=1e300", [0, 1]), ("<1e-300", [0]), ("<inf", [0, 1]), (">=0", [0, 1, 2])],
)
def test_rules_on_floats(dtype, text, matches):
    values = np.array([0, 0.1, np.inf, np.nan], dtype)
    assert np.flatnonzero(OpenRule.parse(text)(values)).tolist() == matches


@pytest.mark.parametrize("text", ["", "pore", "<", "<0,5", "0,", "nan", "0-9", "=<1"])
def test_what_is_no_rule(text):
    with pytest.raises(ValueError, match="open= takes"):
        OpenRule.parse(text)


@pytest.mark.parametrize("given_rule", ["85,0", [0, 85], np.array([85.0, 0.0]), "<90"])
def test_ways_to_give_a_rule(given_rule):
    assert passable(PHASES, given_rule).ravel().tolist() == [True, True, True, False]


def test_bool_values_need_no_rule_but_may_have_one():
    volume = Volume(np.array([[[True, False]]]))
    assert open_rule(volume, None) is None
    assert passable(volume, None).tolist() == [[[True, False]]]
    assert passable(volume, False).tolist() == [[[False, True]]]


@pytest.mark.parametrize(("rule", "cause"), [(None, "say which"), (1, "'1' matches no cell")])
def test_the_values_are_listed_with_their_shares(rule, cause):
    with pytest.raises(ValueError, match=rf"^a\.tif: .*{cause}.* 0 \(50%\), 85 \(25%\), 170 \("):
        passable(PHASES, rule)


def test_greyscale_is_summed_up():
    values = np.append(np.arange(1.0, 101), np.nan).reshape(1, 1, -1)
    with pytest.raises(ValueError, match=r"from 1\.0 to 100\.0, with 25% up to 25\.0, 50% up"):
        open_rule(Volume(values), None)


def test_a_huge_volume_is_sampled(tmp_path):
    zarr.create_array(tmp_path / "a.zarr", shape=(4096,) * 3, chunks=(128,) * 3, dtype="u1")
    with pytest.raises(ValueError, match=r"in a sample, the values are 0 \(100%\)"):
        open_rule(read_one(tmp_path / "a.zarr"), None)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("cells", [1, 7, 50])
def test_slabs_cover_the_volume(tmp_path, monkeypatch, order, cells):
    monkeypatch.setattr("voxpath.scene.openness._SLAB_CELLS", cells)
    values = np.random.default_rng(0).integers(0, 2, (5, 4, 3)).copy(order)
    np.save(tmp_path / "a.npy", values)
    for volume in (Volume(values), read_one(tmp_path / "a.npy")):
        assert np.array_equal(passable(volume, 0), values == 0)
