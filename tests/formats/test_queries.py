"""Queries as CSV and as Moving AI scenarios."""

import numpy as np
import pytest
from helpers import peak_bytes
from hypothesis import given
from hypothesis import strategies as st

from voxpath.formats import read_queries
from voxpath.formats.volumes import dungeon
from voxpath.frame import Frame

PAIR = st.lists(st.integers(0, 2000), min_size=6, max_size=6).filter([0, 1, 2, 3, 4, 5].__ne__)
PAIRS = st.lists(PAIR, min_size=1, max_size=5)
ARRAY, TIFF = Frame(), Frame(("page", "row", "column"), "zyx", is_xyz_stated=True)
SEPARATORS = st.sampled_from([",", ";", "\t", ", ", " "])


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")

    def parse(content, name="a.csv", frame=ARRAY):
        (folder / name).write_bytes(content.encode())
        return read_queries(folder / name, frame)

    return parse


def pairs_of(queries):
    return np.hstack([queries.starts, queries.goals]).tolist()


@given(
    PAIRS,
    SEPARATORS,
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from([[], ["Routes; by day, 2 of 3", ""], ["# Saved 2026-03-01 at 12:00"]]),
    st.sampled_from(["", "sx sy sz gx gy gz", "X1 Y1 Z1 X2 Y2 Z2", "a b c d e f", "x y z x y z"]),
    st.sampled_from(["{}", '"{}"', "{}.0", "{:.18e}"]),
)
def test_a_table_is_read_back(parse, pairs, separator, newline, mark, title, header, number):
    lines = [*title, separator.join(header.split())]
    for pair in pairs:
        lines += [separator.join(map(number.format, pair)), separator * 5]
    queries = parse(mark + newline.join(lines))
    assert pairs_of(queries) == pairs
    assert queries.lines.tolist() == list(range(len(title) + 2, len(lines), 2))
    assert queries.lengths is None


@given(st.permutations(range(8)))
def test_named_columns_may_come_in_any_order(parse, order):
    names = [f"{end} {axis}" for end in ("Start", "Goal") for axis in ("level", "row", "column")]
    names += ["Length (m)", "id"]
    queries = parse(",".join(names[at] for at in order) + "\n" + ",".join(map(str, order)))
    assert (pairs_of(queries), queries.lengths.tolist()) == ([[0, 1, 2, 3, 4, 5]], [6])


@pytest.mark.parametrize(
    "content",
    [
        "gx,gy,gz,sx,sy,sz\n4,5,6,1,2,3",
        "x0,x1,y0,y1,z0,z1\n1,4,2,5,3,6",
        ",sx,sy,sz,gx,gy,gz\n0,1,2,3,4,5,6",
        "sx,sy,sz,gx,gy,gz,time\n1,2,3,4,5,6,7",
        "name,from_0,from_1,from_2,to_0,to_1,to_2,note\nhall,1,2,3,4,5,6,",
        ",1,2,3,4,5,6,,",
        "# gx gy gz sx sy sz\n4 5 6 1 2 3",
        "Run 3, 2024, grid 10, a, b, c\nsx,sy,sz,gx,gy,gz,2024\n1,2,3,4,5,6,7",
        "slice1,row1,col1,slice2,row2,col2\n1,2,3,4,5,6",
        "gx,gy,gz,sx,sy,sz\npx,px,px,px,px,px\n4,5,6,1,2,3",
        ",0,1,2,3,4,5\n0,1,2,3,4,5,6",
        ",a,b,c,d,e,f\n0,1,2,3,4,5,6",
        "X1,X2,X3,X4,X5,X6\n1,2,3,4,5,6",
        "xmin,ymin,zmin,xmax,ymax,zmax\n1,2,3,4,5,6",
        'note,sx,sy,sz,gx,gy,gz\n"two\nlines",1,2,3,4,5,6',
        "k,l,m,n,o,p\n1,2,3,4,5,6",
        "x_in,y_in,z_in,x_out,y_out,z_out\n1,2,3,4,5,6",
        "sep=;\n1;2;3;4;5;6",
    ],
)
def test_other_columns_and_orders(parse, content):
    queries = parse(content)
    assert (pairs_of(queries), queries.lengths) == ([[1, 2, 3, 4, 5, 6]], None)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "x1,y1,z1,x2,y2,z2\n3,2,1,6,5,4"),
        ("a.csv", "z1,y1,x1,z2,y2,x2\n1,2,3,4,5,6"),
        ("a.csv", "x,y,z,x,y,z\n3,2,1,6,5,4"),
        ("a.csv", "ax,ay,az,bx,by,bz\n3,2,1,6,5,4"),
        ("a.csv", "s_z,s_row,s_col,g_z,g_row,g_col\n1,2,3,4,5,6"),
        ("a.csv", "aXv (px),aYv (px),aZv (px),bXv (px),bYv (px),bZv (px)\n3,2,1,6,5,4"),
        ("a.csv", "x1,y1,slice1,x2,y2,slice2\n3,2,1,6,5,4"),
        ("a.csv", "col1,row1,slice1,col2,row2,slice2\n3,2,1,6,5,4"),
        ("a.csv", "# x1 y1 z1 x2 y2 z2\n3,2,1,6,5,4"),
        ("a.csv", "# x1,y1,z1,x2,y2,z2\n3 2 1 6 5 4"),
        ("a.csv", "1,2,3,4,5,6"),
        ("a.3dscen", "version 1\nmap\n3 2 1 6 5 4 9"),
    ],
)
def test_x_is_the_last_index_of_a_tiff(parse, name, content):
    assert pairs_of(parse(content, name, TIFF)) == [[1, 2, 3, 4, 5, 6]]


def test_a_row_of_0_to_5_is_a_query_where_it_can_be_no_header(parse):
    for content in ("0,1,2,3,4,5", "a,b,c,d,e,f\n0,1,2,3,4,5\n1,1,1,2,2,2"):
        assert pairs_of(parse(content))[0] == [0, 1, 2, 3, 4, 5]


def test_a_dungeon_does_not_say_which_index_is_x(parse):
    with pytest.raises(ValueError, match=r"line 1: .*index order \(level, row, column\)"):
        parse("sx,sy,sz,gx,gy,gz\n1,2,3,4,5,6", frame=dungeon.FRAME)
    with pytest.raises(ValueError, match="scenarios count x first"):
        parse("version 1\nmap\n1 2 3 4 5 6 7", "a.3dscen", dungeon.FRAME)
    queries = parse("sz,sy,sx,gz,gy,gx\n1,2,3,4,5,6", frame=dungeon.FRAME)
    assert pairs_of(queries) == [[1, 2, 3, 4, 5, 6]]


def test_an_unclosed_quote_in_a_long_table(parse):
    with pytest.raises(ValueError, match="line 2: a quote is not closed"):
        parse('sx,sy,sz,gx,gy,gz,note\n1,2,3,4,5,6,"a\n' + "1,2,3,4,5,6,b\n" * 20_000)


def test_a_long_table_takes_little_more_memory_than_its_arrays(parse):
    content = "1001,1002,1003,1004,1005,1006\n" * 20_000
    assert peak_bytes(lambda: parse(content)) < 20_000 * 100


def test_lengths_with_a_decimal_comma_or_no_route(parse):
    queries = parse("a;b;c;d;e;f;length\n1;2;3;4;5;6;7,5\n1;2;3;4;5;6;inf")
    assert queries.lengths.tolist() == [7.5, np.inf]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("0,1,2,3,4,5\n1,1,1,2,2,2", "line 1: 0,1,2,3,4,5 may be a query, or a header"),
        ("1,2,3,4,5,6,7", "line 1: 7 column.*need a header"),
        ("id,a,b,c,d,e,f\n0,1,2,3,4,5,6", "line 1: cannot tell which"),
        ("id,a,b,c,d,e\n1,2,3,4,5,6", "cannot tell which"),
        ("goal a,goal b,goal c,start a,start b,start c\n1,2,3,4,5,6", "cannot tell which"),
        ("x,x,y,y,z,z\n1,2,3,4,5,6", "cannot tell which"),
        ("sz,sy,sx,gz,gy,gx\n1,2,3,4,5,6", "the columns run z, y, x"),
        ("sx,sx,sz,gx,gy,gz\n1,2,3,4,5,6", "one column for each axis"),
        ("1,2\n1,2,3,4,5,6", "line 1: 2 column"),
        ("#N/A,2,3,4,5,6\n1,2,3,4,5,6", "line 1: .*not '#N/A'"),
        ("1.000;2;3;4;5;6", "could be 1 or 1000"),
        ("a,b,c,d,e,f,length\n1,2,3,4,5,6,far", "line 2: a length must be"),
        ("sx,sy,sz,gx,gy,gz\n", "holds no queries"),
        ("", "empty"),
        ("x_min,x_max,y_min,y_max,z_min,z_max\n1,2,3,4,5,6", "line 1: cannot tell which"),
        ("imin,imax,jmin,jmax,kmin,kmax\n1,2,3,4,5,6", "line 1: cannot tell which"),
        ("minX,maxX,minY,maxY,minZ,maxZ\n1,2,3,4,5,6", "line 1: cannot tell which"),
        ("sx,sy,sz,gx,gy,gz\n0,0,NA,NA,NA,NA\n1,2,3,4,5,6", "line 2: .*not 'NA'"),
        ("x,y,z,x,y,z\n1,2,?,??,-,.\n1,2,3,4,5,6", r"line 2: .*not '\?'"),
        ("name,sx,sy,sz,gx,gy,gz\nhall\nroof,1,2,3,4,5,6", "line 2: 1 column"),
        ("x y z x y z\n1 2 ? ? ? ?\n1 2 3 4 5 6", r"line 2: .*not '\?'"),
        ("NA,NA,NA,NA,NA,NA\n1,2,3,4,5,6", "line 1: .*not 'NA'"),
        ("sx sy sz gx gy gz\n0 0 NA NA NA NA\n1 2 3 4 5 6", "line 2: .*not 'NA'"),
        ('sx,sy,sz,gx,gy,gz,note\n1,2,3,4,5,6,"a\n1,2,3,4,5,6,b', "line 2: a quote is not closed"),
        ('"Title\n1,2,3,4,5,6\n1,2,3,4,5,6"\n1,2,3,4,5,6', "line 1: a quote is not closed"),
        (f"1,2,3,4,5,{'9' * 400}", "line 1: .*outside any grid"),
    ],
)
def test_tables_that_cannot_be_read_safely(parse, content, cause):
    with pytest.raises(ValueError, match=rf"a\.csv: .*{cause}"):
        parse(content)


@given(
    SEPARATORS,
    st.integers(0, 2),
    st.sampled_from(["1 2 3 4 5", "1 2 3 4 5 6 7", "1 2 x 4 5 6", "1 2 3 4 5 -6", "1 2 3.5 4 5 6"]),
)
def test_a_bad_row_is_named_and_never_taken_for_a_header(parse, separator, before, bad):
    rows = ["1 2 3 4 5 6"] * before + [bad, "1 2 3 4 5 6"]
    with pytest.raises(ValueError, match=f"line {before + 1}: "):
        parse("\n".join(rows).replace(" ", separator))


@given(PAIRS, st.sampled_from(["", " 1.0", " 1.0 7 8"]), st.sampled_from(["\n", "\r\n\r\n"]))
def test_scenarios_are_read_back(parse, pairs, more, newline):
    rows = [" ".join(map(str, pair)) + f" {pair[0] / 4}{more}" for pair in pairs]
    queries = parse(newline.join(["version 2", "my map.3dmap", *rows]), "a.3DSCEN")
    assert pairs_of(queries) == pairs
    assert queries.lengths.tolist() == [pair[0] / 4 for pair in pairs]
    assert queries.lines[0] == 1 + 2 * newline.count("\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1 2 3 4 5 6 7 1", "line 1: scenarios begin"),
        ("version 1\nmap\n", "no queries"),
        ("version 1\n1 2 3 4 5 6", "line 2: 6 column"),
        ("version 1\nmap\n1 2 3 4 5 6 7.25 1\n1 2 3 4 5 6 7.2", "line 4: 7 column"),
        ("version 1\nmap\n1 2 3 4 5 -6 7.25 1", "line 3: .*negative"),
    ],
)
def test_bad_scenarios(parse, content, cause):
    with pytest.raises(ValueError, match=cause):
        parse(content, "a.3dscen")


def test_an_unknown_suffix(parse):
    with pytest.raises(ValueError, match=r"known ones are \.3dscen, \.scen, \.csv"):
        parse("1,2,3,4,5,6", "a.xlsx")


def test_real_scenarios(data):
    queries = read_queries(data / "movingai/Simple.3dmap.3dscen", Frame())
    listed = np.loadtxt(data / "movingai/Simple.3dmap.3dscen", skiprows=2)
    assert pairs_of(queries) == listed[:, :6].tolist()
    assert np.array_equal(queries.lengths, listed[:, 6])
