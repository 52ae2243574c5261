"""Pictures for each second of CPU, beside MuJoCo's bare rendering of the same scenes.

python benchmarks/images_speed.py [MESH...] [--rounds 4] [--set KEY=VALUE]...

`Bare` is one colour picture with the same meshes, textures and shadows. `Bare with labels` adds
what `mujoco.Renderer` would draw for them: depth, a segmentation, and one more for each whole mask.
"""

import argparse
import os
from collections import Counter
from time import process_time as cpu_s

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import mujoco
import numpy as np

from slip_control.handling.images.recipe import make_recipe
from slip_control.handling.images.records import picture_files
from slip_control.handling.images.studio import Studio


def label_passes(renderer, camera, parts):
    """Their decoding is left out."""
    scene = renderer.scene
    frame = mujoco.MjrRect(0, 0, camera.width, camera.height)
    flags = [int(mujoco.mjtRndFlag.mjRND_SEGMENT), int(mujoco.mjtRndFlag.mjRND_IDCOLOR)]
    scene.flags[flags] = True
    everything = range(scene.ngeom)
    for shown in (everything, *([part] for part in range(parts))):
        for index in everything:
            scene.geoms[index].segid = index if index in shown else -1
        renderer.redraw()
        if shown is everything:
            depth = np.empty((camera.height, camera.width), np.float32)
            mujoco.mjr_readPixels(None, depth, frame, renderer.context)
    scene.flags[flags] = False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", default=["generated:0-9"])
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    recipe = make_recipe(options.meshes, options.set, None, 40000)
    studio = Studio(recipe)
    label_passes(studio.renderer, next(studio.pictures(0)).camera, 1)  # Compiles the shaders.
    spent_s = Counter()

    def timed(name, function, *arguments):
        began_s = cpu_s()
        result = function(*arguments)
        spent_s[name] += cpu_s() - began_s
        return result

    number = 0
    for index in range(options.rounds):
        filled = timed("throwing", studio.fill, index)
        for count in recipe.part_counts:
            picture = timed("pictures", studio.take, number, filled, count)
            timed("files", picture_files, picture, studio)
            timed("bare", studio.renderer.redraw)
            timed("labels", label_passes, studio.renderer, recipe.camera, count)
            number += 1
    print(f"{number} pictures of {recipe.camera.width} x {recipe.camera.height}")
    for name, steps in {
        "Bare": ["bare"],
        "Bare with labels": ["bare", "labels"],
        "Ours: pictures, depth and masks": ["pictures"],
        "Ours, with the throws and the encoded files": ["pictures", "throwing", "files"],
    }.items():
        print(f"{name}: {number / sum(spent_s[step] for step in steps):.1f} a second")


if __name__ == "__main__":
    main()
