"""What both Plotly views put on the grid: letters, dots for the ends, and the moving marker."""

from typing import Any

from voxpath.pictures._scene import End, Scene
from voxpath.pictures._stage import Indices

MAX_DOTS = 10_000
_POINTER = {"showarrow": True, "arrowhead": 2, "arrowcolor": "black", "ax": -40, "ay": -45}


def place(scene: Scene, cell: Indices) -> dict[str, int]:
    """Return a cell in Plotly's coordinates. A flat view has no z."""
    coordinates = list(zip("zyx", cell.tolist(), strict=True))
    return dict(coordinates[1:] if scene.stage.is_flat else coordinates)


def labels(scene: Scene) -> list[dict[str, Any]]:
    """Return the marker, if there is a route, and then the letters. They stay in front of rock."""

    def label(cell: Indices, text: str, colour: str, ink: str) -> dict[str, Any]:
        return {
            **place(scene, cell),
            "text": text,
            "bgcolor": colour,
            "borderpad": 3,
            "font": {"color": ink, "size": 14},
            "showarrow": False,
        }

    text = f"{scene.step_name} 0"
    marker = [label(cell, text, "#ffc400", "black") | _POINTER for cell in scene.waypoints[:1]]
    return marker + [
        label(cell, end.letter, end.colour, "white") for end in scene.ends for cell in end.lettered
    ]


def dots(end: End) -> tuple[Indices, dict[str, Any]]:
    """Return the cells to dot, and the style of their trace."""
    stride = len(end.cells) // MAX_DOTS + 1
    name = f"possible {end.name}s" if len(end.cells) > 1 else end.name
    name += f" (1 in {stride})" if stride > 1 else ""
    dot = {"size": 4} if len(end.cells) < 200 else {"size": 1.5, "opacity": 0.25}
    marker = {"color": end.colour, **dot}
    return end.cells[::stride], {"name": name, "mode": "markers", "marker": marker}
