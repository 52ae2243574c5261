"""How close `label` comes to the cup's first visible motion in rendered trials.

python benchmarks/video_labels.py [--trials 24] [--first-seed 30000] [--keep DIR]

First visible motion is the first frame, after the lift, in which the simulator's truth puts the
cup's centre at least half a pixel from where it was in the frame before. Each trial is filmed by
a fixed camera from a random side, at 480 by 360 and 25 frames a second, with noise and H.264.
The trials take the four objects in turn; of three, one falls, one is caught and one never slips.
Each clip is labelled without a region, and with one around the cup.
"""

import argparse
import json
import os
import tempfile
from contextlib import nullcontext
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.setdefault("MUJOCO_GL", "osmesa")

import imageio_ffmpeg
import mujoco
import numpy as np

from slip_control.learning.video.labelling import label_pair
from slip_control.learning.video.pairs import Pair
from slip_control.learning.video.region import Region
from slip_control.sim.container import BODY, Container
from slip_control.trials.recorder import TrialRecorder
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial

WIDTH, HEIGHT, FPS = 480, 360, 25
VISIBLE_PX = 0.5
NOISE_LEVELS = 2.0
OBJECTS = ("rigid_cup", "paper_cup", "soft_cup", "bottle")
KINDS = {
    "falls": {"grip.enabled": False},
    "caught": {"grip.rule": "reflex"},
    "stable": {"grip.enabled": False, "pour.total_kg": 0.06},
}


def simulate(folder, scenario, seed):
    """The trial, its result, and the time, pose and fill of each video frame after the lift."""
    trial, takes = Trial(scenario, seed, visuals=True), []

    def take(trial, step, output):
        takes.append((step.frame.time_s, trial.sim.data.qpos.copy(), trial.sim.pour.added_kg))

    with TrialRecorder(folder / "recording.mcap", trial) as recorder:
        result = trial.run([recorder, take])
    start_s, lifted_s = takes[0][0], trial.task.began_s["lifted"]
    takes = [(t - start_s, *rest) for t, *rest in takes[:: 100 // FPS] if t > lifted_s + 0.2]
    return trial, None if result.slip_onset_s is None else result.slip_onset_s - start_s, takes


def project(renderer, model, points):
    """World points as pixels in the scene that was last drawn."""
    eye = mujoco.mjv_averageCamera(*renderer.scene.camera)
    right = np.cross(eye.forward, eye.up)
    x, y, depth = ((points - eye.pos) @ axis for axis in (right, eye.up, eye.forward))
    focal = HEIGHT / 2 / np.tan(np.radians(model.vis.global_.fovy) / 2)
    return np.stack([WIDTH / 2 + focal * x / depth, HEIGHT / 2 - focal * y / depth], axis=-1)


def film(folder, name, kind, seed):
    """Write the clip and its recording, and give the truth about them."""
    rng = np.random.default_rng(seed)
    scenario = load_scenario(name).with_settings(KINDS[kind])
    trial, onset_s, takes = simulate(folder, scenario, seed)
    model = trial.sim.model
    data, container = mujoco.MjData(model), Container(model, scenario.object)

    def pose(take):
        data.qpos[:] = take[1]
        container.fill(take[2])
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        return data.body(BODY).xpos.copy()

    centres = np.array([pose(take) for take in takes])
    camera = mujoco.MjvCamera()
    camera.lookat = centres[0] + rng.uniform(-0.02, 0.02, 3)
    camera.distance, camera.elevation = rng.uniform(0.3, 0.5), rng.uniform(-30, 0)
    camera.azimuth = rng.uniform(-150, -30)
    with mujoco.Renderer(model, HEIGHT, WIDTH) as renderer:
        renderer.update_scene(data, camera)
        steps = np.linalg.norm(np.diff(project(renderer, model, centres), axis=0), axis=1)
        visible = int(np.argmax(steps >= VISIBLE_PX)) + 1 if steps.max() >= VISIBLE_PX else None
        end = len(takes) // 2 + FPS if visible is None else visible + FPS // 2
        first = max(end - int(rng.integers(40, 55)), 0)
        size = (WIDTH, HEIGHT)
        encoder = imageio_ffmpeg.write_frames(
            str(folder / "video.mp4"), size, fps=FPS, quality=None, macro_block_size=8
        )
        encoder.send(None)
        for take in takes[first:end]:
            pose(take)
            renderer.update_scene(data, camera)
            noisy = renderer.render() + rng.normal(0, NOISE_LEVELS, (HEIGHT, WIDTH, 1))
            encoder.send(noisy.clip(0, 255).astype(np.uint8))
        encoder.close()
        half = np.array([scenario.object.diameter_m] * 2 + [scenario.object.height_m]) / 2
        corners = centres[first] + half * (np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1)
        box = project(renderer, model, corners).clip(0, size).astype(int)
    return {
        "offset_s": takes[first][0],
        "frame": None if visible is None else visible - first,
        "onset_s": onset_s,
        "region": [*box.min(axis=0).tolist(), *np.ptp(box, axis=0).tolist()],
    }


def score(root, trials, first_seed):
    outcomes = {"no region": [], "region": []}
    for index in range(trials):
        seed, name, kind = first_seed + index, OBJECTS[index % 4], list(KINDS)[index % 3]
        folder = root / f"{name}-{kind}-{seed}"
        if not (folder / "truth.json").exists():
            folder.mkdir(parents=True)
            (folder / "truth.json").write_text(json.dumps(film(folder, name, kind, seed)))
        truth, shown = json.loads((folder / "truth.json").read_text()), []
        for way, region in zip(outcomes, (None, Region(*truth["region"])), strict=True):
            files = folder / "video.mp4", folder / "recording.mcap"
            finding = label_pair(Pair(*files, truth["offset_s"], region=region))
            found = {"label": "refused"} if finding.problem else finding.as_dict()
            outcomes[way].append((truth, found))
            shown.append(f"{way}: {found['label']} {found.get('frame') or ''}")
        print(f"{folder.name}: visible in frame {truth['frame']}; {'; '.join(shown)}", flush=True)
    return outcomes


def summary(way, outcomes):
    moving = [(truth, found) for truth, found in outcomes if truth["frame"] is not None]
    still = [found["label"] for truth, found in outcomes if truth["frame"] is None]
    seen = [(truth, found) for truth, found in moving if found["label"] == "slip"]
    errors = np.array([found["frame"] - truth["frame"] for truth, found in seen])
    lags_ms = [1e3 * (f["onset_s"] - t["onset_s"]) for t, f in seen if t["onset_s"] is not None]
    print(
        f"{way}: within two frames in {np.sum(np.abs(errors) <= 2)} of {len(moving)} clips with "
        f"motion; stable in {still.count('stable')} of {len(still)} without"
    )
    if lags_ms:
        print(
            f"  errors from {errors.min():+d} to {errors.max():+d} frames; a median of "
            f"{np.median(lags_ms):.0f} ms after the simulator's own onset"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=24)
    parser.add_argument("--first-seed", type=int, default=30000)
    parser.add_argument("--keep", type=Path, help="Film into this folder, or use the clips in it.")
    options = parser.parse_args()
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as root:
        for item in score(Path(root), options.trials, options.first_seed).items():
            summary(*item)
