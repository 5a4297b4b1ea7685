"""The HTML page: the 3D view, Plotly's script and our controls, in one file."""

import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template

from voxpath.pictures._scene import Scene
from voxpath.pictures._solid import draw_view


def write(scene: Scene, path: Path) -> None:
    figure, notes = draw_view(scene)
    cells = [] if scene.route is None else scene.route.cells.tolist()
    template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    page = template.substitute(
        title=html.escape(scene.title or "voxpath"),
        summary=html.escape(" ".join([scene.summary, *notes])),
        hidden="" if len(cells) > 1 else "hidden",
        step_name=scene.step_name,
        cells=json.dumps(cells, separators=(",", ":")),
        view=figure.to_html(
            full_html=False,
            include_plotlyjs=True,
            div_id="view",
            # Only these buttons, so that none offers to send the picture anywhere.
            config={
                "displaylogo": False,
                "modeBarButtons": [["toImage", "pan3d", "tableRotation", "resetCameraLastSave3d"]],
            },
        ),
    )
    path.write_text(page, encoding="utf-8")
