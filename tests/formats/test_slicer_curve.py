"""A .mrk.json file keeps to the markups schema, and 3D Slicer's own reader puts it on the scan."""

import json
import subprocess
import sys
from importlib.util import find_spec

import nibabel
import numpy as np
import pytest

import voxpath

# Slicer brings its own builds of ITK and other libraries, so it gets a process to itself.
READ_WITH_SLICER = """
import json, sys, slicer
scene = slicer.vtkMRMLScene()
curve = scene.AddNode(slicer.vtkMRMLMarkupsJsonStorageNode()).AddNewMarkupsNodeFromFile(sys.argv[1])
points = map(curve.GetNthControlPointPositionVector, range(curve.GetNumberOfControlPoints()))
print(json.dumps([curve.GetClassName(), curve.GetCurveLengthWorld(), list(map(list, points))]))
"""


@pytest.fixture
def curve(tmp_path):
    image = nibabel.Nifti1Image(np.ones((9, 7, 5), np.uint8), np.diag([-500, 1000, 2000, 1]))
    image.header.set_xyzt_units("micron")
    scan = voxpath.load(image, open=1, neighbours="any")
    scan.save(scan.route((1, 0, 2), (7, 4, 2)), tmp_path / "line.mrk.json")
    return tmp_path / "line.mrk.json"


@pytest.mark.skipif(not find_spec("slicer"), reason="slicer-core has no wheel for this platform")
def test_slicer_opens_it_in_ras_and_mm(curve):
    printed = subprocess.check_output([sys.executable, "-c", READ_WITH_SLICER, curve], text=True)
    kind, length, points = json.loads(printed)
    assert (kind, length) == ("vtkMRMLMarkupsCurveNode", pytest.approx(5))
    assert np.allclose(points, np.linspace((-0.5, 0, 4), (-3.5, 4, 4), 7))


def test_each_key_has_a_value_that_version_1_0_3_of_the_schema_allows(curve):
    content = json.loads(curve.read_text())
    assert content.pop("@schema").endswith("/markups-schema-v1.0.3.json#")
    (markup,) = content.pop("markups")
    assert markup.pop("type") == "Curve"
    assert markup.pop("coordinateSystem") in ("LPS", "RAS")
    assert markup.pop("coordinateUnits") in ("mm", "um")
    for point in markup.pop("controlPoints"):
        assert isinstance(point.pop("id"), str)
        assert list(map(type, point.pop("position"))) == [float] * 3
        assert point == {"positionStatus": "defined"}
    assert content == markup == {}
