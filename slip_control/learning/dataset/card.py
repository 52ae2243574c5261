"""The data card: a data set's description as a Markdown page."""

from collections.abc import Iterable, Mapping, Sequence

from slip_control.learning.dataset.description import BALANCED, IN_HAND, Description

_MOST_NAMES = 12
_ORIGIN = """\
**Every frame is simulated, and the labels are model-labelled:** rules applied to the simulator's
state made them, and no person checked them. The sensors' models are partly our guesses, so a score
on this set does not say how a model will do on a real robot."""
_READING = """\
`trials/NNNNN.npz` holds one trial, and `numpy.load` opens it without pickle. `trials.csv` has a row
for each trial, with its settings, seed, result, splits and SHA-256. `dataset.json` holds this
page's facts and every setting, for programs.

Only arrays that a real robot has are fair inputs. Raw frames can lag the truth by the robot's
sensing delay. Labels start at the true onset, so they use up to 100 ms of hindsight."""


def data_card(described: Description) -> str:
    balance = described.balance
    software = ", ".join(f"{name} {version}" for name, version in described.software.items())
    parts = [
        "# Simulated tactile slip data",
        _ORIGIN,
        f"It has {len(described.trials):,} trials and {balance.get('frames', 0):,} frames. "
        f"Trial *i* has the seed {described.first_seed} + *i*. It was made with {software}.",
        *(f"> {note}" for note in described.notes),
        "## Contents",
        f"Objects: {_names(described.objects)}.",
        _table(
            ("Hand", "Sensor", "Rate, Hz", "Pads"),
            (
                (_code(one.hand), _code(one.sensor), f"{one.rate_hz:g}", _names(one.pads))
                for one in described.rigs
            ),
        ),
        _table(
            ("Varied setting", "Values"), (map(_code, pair) for pair in described.varied.items())
        ),
        "## Splits and class balance",
        "No object, sensor or trial is in two parts of the split that is named after it. Each "
        "share is of the frames in hand, and counts a frame if any pad has the label.",
        _table(
            ("Split by", "Part", "Holds", "Trials", "Frames in hand", *map(_code, BALANCED)),
            [
                ("", "whole set", "", len(described.trials), *_shares(balance)),
                *(
                    (by, name, _names(part.groups), len(part.trials), *_shares(part.balance))
                    for by, split in described.splits.items()
                    for name, part in split.parts().items()
                    if part.trials
                ),
            ],
        ),
        "## Arrays",
        _READING,
        _table(
            ("Array", "Shape", "Unit", "On a real robot", "Meaning"),
            (
                (
                    _code(name),
                    ", ".join(one.shape),
                    one.unit,
                    "yes" if one.on_robot else "no",
                    one.meaning,
                )
                for name, one in described.arrays.items()
            ),
        ),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _shares(balance: Mapping[str, int]) -> list[str]:
    frames = balance.get(IN_HAND, 0)
    shares = (f"{100 * balance[name] / frames:.1f} %" if frames else "" for name in BALANCED)
    return [f"{frames:,}", *shares]


def _table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    cells = ([str(cell).replace("|", r"\|") for cell in row] for row in (header, *rows))
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) if lines[1:] else ""


def _names(names: Iterable[str]) -> str:
    listed = list(names)
    more = len(listed) - _MOST_NAMES
    return ", ".join(map(_code, listed[:_MOST_NAMES])) + f" and {more} more" * (more > 0)


def _code(text: str) -> str:
    """A user's text, which stays text in a code span."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
