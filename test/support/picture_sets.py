"""Inputs for `slip-control images` that leave no convention to luck."""

import numpy as np
import yaml
from PIL import Image

MATRIX = np.array([[150.0, 0, 71.3], [0, 135.0, 66.8], [0, 0, 1]])
DISTORTION = [-0.25, 0.08, 0.01, -0.008, 0.0]
ODD_NAME = 'wedge: "ø5" <b>, #1'
SETTINGS = [
    "scene.size_m=[0.24,0.16,0.05]",
    "scene.spread=0.2",
    "camera.height_m=0.3",
    "camera.tilt_deg=15",
    "images={min_parts: 3, max_parts: 5, blur_px: 0, noise: 0, file_type: png}",
    *(f"images.{of}_colours='#808080'" for of in ("bin", "table")),
    *(f"images.{of}_textures=plain" for of in ("bin", "table")),
    "images.light_temperature_k=6500",
]
_PRISM = [(0, 2, 1), (3, 4, 5), (0, 1, 4), (0, 4, 3), (1, 2, 5), (1, 5, 4), (2, 0, 3), (2, 3, 5)]


def write_inputs(folder):
    """A camera file, and a parts file whose parts are red, green by a texture, and blue."""
    camera = {
        "image_width": 160,
        "image_height": 120,
        "camera_matrix": {"rows": 3, "cols": 3, "data": MATRIX.ravel().tolist()},
        "distortion_model": "plumb_bob",
        "distortion_coefficients": {"rows": 1, "cols": 5, "data": DISTORTION},
    }
    (folder / "camera.yaml").write_text(yaml.safe_dump(camera))
    corners = np.array([(x, y, z) for z in (0, 25) for x, y in ((0, 0), (90, 10), (20, 50))])
    (folder / "wedge.obj").write_text(obj_text(corners + np.array([500, -200, 70])))
    (folder / "scan.obj").write_text(
        "mtllib a.mtl\nusemtl a\nvt 0.2 0.8\n" + obj_text(corners / 1e3, "/1")
    )
    (folder / "a.mtl").write_text("newmtl a\nmap_Kd a.png\n")
    texture = Image.new("RGB", (16, 16), "magenta")
    texture.paste("lime", (0, 0, 8, 8))
    texture.save(folder / "a.png")
    plain = {"finish": "rubber", "texture": "plain"}
    parts = [
        {
            "mesh": "wedge.obj",
            "name": ODD_NAME,
            "object": {"mesh_up": "y"},
            "look": plain | {"colour": 3020},
        },
        {"mesh": "scan.obj", "look": {"roughness": 1}},
        {"mesh": "box:70,30,20mm", "look": plain | {"colour": "#0000ff"}},
    ]
    (folder / "parts.yaml").write_text(yaml.safe_dump({"parts": parts}))
    return folder / "parts.yaml"


def obj_text(corners, place=""):
    vertices = [f"v {x} {y} {z}\n" for x, y, z in corners]
    faces = [f"f {' '.join(f'{index + 1}{place}' for index in face)}\n" for face in _PRISM]
    return "".join(vertices + faces)
