"""Dungeon text as people have it, and as it goes wrong."""

import io
import re

import pytest
from helpers import EXAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st

import voxpath
from voxpath import judge

CLEAN = (EXAMPLES / "tower.txt").read_text()
ANSWERS = [18, None]
ONE_LINE = CLEAN.replace("\n", "")


class Trickle(io.BytesIO):
    """A stream that hands over one byte at a time, as a slow pipe may."""

    def read1(self, size):
        return super().read1(1)


def outcome(stream):
    answers = []
    try:
        answers.extend(map(judge.escape_time, judge.read_dungeons(stream)))
    except judge.InputError as error:
        answers.append(str(error))
    return answers


FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mark": "\ufeff" + CLEAN,
    "no blank lines": CLEAN.replace("\n\n", "\n"),
    "doubled lines": CLEAN.replace("\n", "\n\n"),
    "spaces on lines": CLEAN.replace("\n", " \t\n  "),
    "tabs": CLEAN.replace(" ", "\t"),
    "no-break spaces": CLEAN.replace(" ", "\xa0").replace("\n", "\xa0\n"),
    "full-width spaces": CLEAN.replace(" ", "\u3000").replace("\n", "\n\u3000"),
    "spaced cells": re.sub("([#.SE])", r"\1 ", CLEAN),
    "lower case": CLEAN.lower(),
    "titles": "Sample Input 1\n\n3D dungeon\n532 - Dungeon Master\n====\n样例输入\n" + CLEAN,
    "title in GBK": "样例输入\n".encode("gbk") + CLEAN.encode(),
    "no zeros": CLEAN.replace("0 0 0\n", ""),
    "no zeros or newline": CLEAN.replace("0 0 0\n", "").strip(),
    "no final newline": CLEAN.strip(),
    "text after": CLEAN + "Sample Output\n1 1 1\n\0",
    "text beside zeros": CLEAN.strip() + " 7 done",
    "one line": ONE_LINE,
    "one line, titled": "Sample Input\n" + ONE_LINE + "Escaped",
    "one line, no zeros": ONE_LINE.removesuffix("0 0 0"),
    "line ends as spaces": CLEAN.replace("\n", " "),
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_give_the_same_answers(form):
    text = FORMS[form]
    assert voxpath.solve(text) == ANSWERS
    assert outcome(Trickle(text if isinstance(text, bytes) else text.encode())) == ANSWERS


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("", []),
        (" \n\n", []),
        ("0 0 0", []),
        ("1 1 6\nE..S.E", [2]),
        ("1 1 2\nS.", [None]),
        ("1 1 500\nS" + "." * 498 + "E", [499]),
    ],
)
def test_answers(text, answers):
    assert voxpath.solve(text) == answers


FAULTS = [
    ("1 2 3\nS.E", 2, 1, "cut short"),
    ("1 2 3\nS.E\n..", 3, 1, "cut short"),
    ("1 2 3\nS.E\n0 0 0\n", 3, 1, "cut short"),
    ("1 9 5\nS.E..\n1 1 2\nSE\n0 0 0\n", 3, 1, "cut short"),
    ("1 2 3S.E..0 0 0", 1, 1, "cut short"),
    ("1 2 3", 1, 1, "cut short"),
    ("1 2 3\nS...\n.E\n", 2, 1, "row too long"),
    ("1 2 3\nS.\n...E\n", 2, 1, "row too short"),
    ("1 2 3\nS....E\n", 2, 1, "row too long"),
    ("1 1 2\nSE\n\n1 2 2\nS.\n\n\nE\n", 8, 2, "row too short"),
    ("1 1 2\nSE\n..\n0 0 0", 3, 1, "rows left over"),
    ("1 1 2SE..0 0 0", 1, 1, "rows left over"),
    ("1 2 3\nS..\n.xE\n", 3, 1, "unknown character 'x'"),
    ("1 2 3\nS.1\n..E\n", 2, 1, "unknown character '1'"),
    ("1 1 2\nSE?\n", 2, 1, "unknown character '?'"),
    ("1 2 2S.xE", 1, 1, "unknown character 'x'"),
    (b"1 1 3\nS\xe9E\n", 2, 1, "not UTF-8"),
    ("\n1 1 2\n.E\n", 2, 1, "no S"),
    ("1 3 2\nS.\n.s\n.E\n", 3, 1, "second S"),
    ("1 2\nSE\n", 1, 1, "three whole numbers"),
    ("1 2\n1 1 2\nSE\n", 1, 1, "three whole numbers"),
    ("2\n1 1 2\nSE\n", 1, 1, "three whole numbers"),
    ("1 1 x\n1 1 2\nSE\n", 1, 1, "three whole numbers"),
    ("1 1 2 2\nSE\n", 1, 1, "three whole numbers"),
    ("Title\n1 x 2\nSE\n1 1 2\nSE\n", 2, 1, "three whole numbers"),
    ("x 1 2SE\n1 1 2\nSE\n", 1, 1, "three whole numbers"),
    ("1.0 1 2\nSE\n", 1, 1, "three whole numbers"),
    ("SE\n", 1, 1, "three whole numbers"),
    ("only words", 1, 1, "three whole numbers"),
    ("1 1 2\nSE\nwords\n1 1 2\nSE\n", 3, 2, "three whole numbers"),
    ("1 0 2\n", 1, 1, "zero or negative"),
    ("-1 -1 2\nSE\n", 1, 1, "zero or negative"),
    ("1001 1000 1000\n", 1, 1, "limit of 1,000,000,000 cells"),
    ("1 1 " + "9" * 6000, 1, 1, "limit of"),
    (CLEAN.encode("utf-16"), 1, 1, "UTF-16"),
    (CLEAN.encode("utf-16-be"), 1, 1, "UTF-16"),
    (b"\x89PNG\r\n\x1a\n\0\0", 3, 1, "binary"),
]


@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
@pytest.mark.parametrize(("text", "line", "number", "cause"), FAULTS, ids=lambda v: repr(v)[:30])
def test_faults_name_their_place_and_cause(stream, text, line, number, cause):
    message = outcome(stream(text if isinstance(text, bytes) else text.encode()))[-1]
    assert message.startswith(f"line {line}, dungeon {number}: ")
    assert cause in message


PIECES = [b"1 1 2", b"1 2 2", b"0 0 0", b"SE", b"..", b"#", b"\n", b"\r\n", b" ", b"-", b"x", b"3"]
ALMOST_DUNGEONS = st.lists(st.sampled_from(PIECES) | st.binary(max_size=1)).map(b"".join)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from([CLEAN, ONE_LINE])).encode()
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(st.sampled_from([b"", *PIECES])) + text[at + draw(st.integers(0, 3)) :]


@settings(max_examples=1500)
@given(st.binary() | ALMOST_DUNGEONS | damaged())
def test_any_bytes_give_answers_or_one_line_however_they_arrive(data):
    whole, trickled = outcome(io.BytesIO(data)), outcome(Trickle(data))
    if whole and isinstance(whole[-1], str):
        assert re.fullmatch(r"line \d+, dungeon \d+: .+", whole.pop())
        assert isinstance(trickled.pop(), str)
    assert whole == trickled
