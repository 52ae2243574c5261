"""Gives the object's RViz marker the object's own shape."""

from functools import lru_cache

from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker

from slip_control.sim.container import ObjectSettings
from slip_control.sim.shape import Shape, convex_hull

_MOST_TRIANGLES = 600
"""The marker is sent with every pose, so a finer surface is drawn as its coarse convex parts."""
_KINDS = {
    "cylinder": Marker.CYLINDER,
    "box": Marker.CUBE,
    "sphere": Marker.SPHERE,
    "ellipsoid": Marker.SPHERE,
}


def shaped(marker: Marker, held: ObjectSettings) -> Marker:
    """The same marker, with its pose and colour as they were."""
    marker.type = _KINDS.get(held.shape, Marker.TRIANGLE_LIST)
    if held.shape in _KINDS:
        marker.scale.x, marker.scale.y, marker.scale.z = held.size_m().tolist()
    else:
        marker.scale.x = marker.scale.y = marker.scale.z = 1.0
        marker.points = _corners(held.geometry())
    return marker


@lru_cache(maxsize=1)
def _corners(shape: Shape) -> list[Point]:
    meshes = [shape.surface]
    if len(shape.surface.faces) > _MOST_TRIANGLES:
        corners = max(_MOST_TRIANGLES // (2 * len(shape.parts)), 12)
        meshes = [convex_hull(part.vertices, corners) for part in shape.parts]
    rows = [row for mesh in meshes for row in mesh.vertices[mesh.faces.ravel()].tolist()]
    return [Point(x=x, y=y, z=z) for x, y, z in rows]
