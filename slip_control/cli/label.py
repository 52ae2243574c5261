"""`slip-control label`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides
from slip_control.errors import InputError
from slip_control.extras import require_extra
from slip_control.files import new_file, require_new_file

if TYPE_CHECKING:
    from slip_control.learning.video.pairs import Pair
    from slip_control.recordings import Label

LABELS = "labels.csv"


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def label(
    out: Annotated[Path, _option("DIR", "Where labels.csv and the pictures go.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[VIDEO RECORDING | FOLDER]...",
            help="Each video and then its recording, or folders that hold one of each.",
        ),
    ] = None,
    pairs: Annotated[
        Path | None, _option("FILE", "A CSV with the columns video, recording and any option.")
    ] = None,
    offset: Annotated[
        str | None,
        _option(
            "S|joints|knock",
            "The recording's time at the video's start, 0 by default; or find it from the "
            "joints or from a knock.",
        ),
    ] = None,
    region: Annotated[
        str | None,
        _option("X,Y,W,H", "A box of pixels around the object; by default, whatever moves."),
    ] = None,
    reference: Annotated[
        str | None, _option("X,Y,W,H", "A box of pixels on the hand, to measure motion against.")
    ] = None,
    start: Annotated[
        str | None, _option("S", "Look from this time of the video; by default, after the lift.")
    ] = None,
    end: Annotated[str | None, _option("S", "Look until this time of the video.")] = None,
    speed: Annotated[
        str | None,
        _option("PX/S", "The least speed of a slip; by default 8, or more in a noisy video."),
    ] = None,
    travel: Annotated[
        str | None, _option("PX", "The least distance of a slip; 1 by default.")
    ] = None,
    fps: Annotated[
        str | None, _option("N", "The frame rate at which slow motion was filmed.")
    ] = None,
    group: Annotated[
        str | None, _option("NAME", "The object's name, for the group column.")
    ] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Find slip onsets in videos, and write a LABELS file.

    Each label comes with a picture to check it by. It needs the video extra.

        slip-control label a.mp4 a.bag --offset knock --group cup --out labelled
    """
    require_extra("label", "video", "cv2")
    settings = common.detector_changes(None, None, overrides) if overrides else {}
    given = {"offset_s": offset, "start_s": start, "end_s": end, "speed_px_s": speed}
    given |= {"region": region, "reference": reference, "travel_px": travel}
    chosen = _pairs(paths or [], pairs, given | {"fps": fps, "group": group})
    pictures = [out / _picture_name(number, pair) for number, pair in enumerate(chosen, 1)]
    for path in (out / LABELS, *pictures):
        require_new_file(path)
    results = [_label(*job, settings, as_json) for job in zip(chosen, pictures, strict=True)]
    if labels := [result for result in results if result]:
        from slip_control.recordings import write_labels

        write_labels(out / LABELS, labels)
        count = f"{len(labels)} of {len(chosen)} labelled"
        common.err.print(f"Wrote {out / LABELS} ({count}); check each against its picture.")
    if len(labels) < len(chosen):
        raise typer.Exit(common.BAD_INPUT)


def _pairs(paths: list[Path], table: Path | None, given: dict[str, str | None]) -> "list[Pair]":
    from slip_control.learning.video.pairs import PARSERS, pairs_from_paths, read_pairs

    options = {}
    for name, text in given.items():
        try:
            if text is not None:
                options[name] = PARSERS[name](text)
        except ValueError as error:
            raise InputError(f"--{name.partition('_')[0]}", None, str(error)) from error
    pairs = [*pairs_from_paths(paths, options), *(read_pairs(table, options) if table else ())]
    if not pairs:
        raise InputError("label", None, "name a video and its recording, a folder, or --pairs")
    seen = set()
    for pair in pairs:
        if pair.recording.resolve() in seen:
            raise InputError(pair.recording, None, "is named twice; a recording has one label")
        seen.add(pair.recording.resolve())
    return pairs


def _picture_name(number: int, pair: "Pair") -> str:
    stem = pair.video.resolve().parent.name if pair.video.stem == "video" else pair.video.stem
    plain = re.sub(r"[^\w.-]+", "_", stem)[:60]
    return f"{number:03d}-{plain}.png"


def _label(pair: "Pair", picture: Path, settings: dict[str, Any], as_json: bool) -> "Label | None":
    import cv2

    from slip_control.learning.video.labelling import label_pair
    from slip_control.learning.video.picture import draw

    if not hasattr(cv2, "legacy"):
        cause = "this OpenCV has no Median Flow; replace it with opencv-contrib-python-headless"
        raise InputError("label", None, cause)
    try:
        finding = label_pair(pair, settings)
        with new_file(picture) as scratch:
            draw(finding, scratch)
    except InputError as error:
        common.complain(error)
        return None
    for message in finding.warnings:
        common.warn(f"{pair.video}: {message}")
    if finding.problem:
        common.complain(InputError(pair.video, None, f"{finding.problem} (see {picture})"))
        return None
    found = finding.as_dict()
    if as_json:
        common.print_json(found | {"picture": str(picture)})
    else:
        slip = f"slip at {found['onset_s']} s (frame {found['frame']}, moves {found['moves']})"
        verdict = "stable" if finding.onset_s is None else slip
        common.out.print(f"{pair.recording}: {verdict}; offset {finding.offset_s:g} s")
    return finding.label()


COMMANDS = {"label": label}
