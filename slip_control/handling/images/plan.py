"""The plan of a set of pictures. One job is one round, named by the last picture that it takes."""

import json
from pathlib import Path
from typing import Any, ClassVar

from slip_control.errors import InputError
from slip_control.handling.images.recipe import Recipe
from slip_control.handling.images.records import file_names, picture_files
from slip_control.handling.images.studio import Studio
from slip_control.recordings.provenance import dotted
from slip_control.software import file_digest, software
from slip_control.studies.jobs import Job
from slip_control.studies.journal import Entry
from slip_control.studies.run_folder import TrialPlan, replacing

_STUDIOS: list[Studio] = []
"""In a worker: that of its last job."""


class ImagePlan(TrialPlan):
    """The plan of a set of pictures. It has no count, so that a finished set can be made larger."""

    FILE: ClassVar[str] = "images_plan.json"
    KIND: ClassVar[str] = "set of pictures"

    format: str = "slip_control.images_plan"
    version: int = 1
    recipe: Recipe

    @classmethod
    def of(cls, recipe: Recipe) -> "ImagePlan":
        files = {str(path): file_digest(path) or "" for path in recipe.files()}
        return cls(recipe=recipe, files=files, software=software())

    def jobs_for(self, count: int) -> list[int]:
        """Whole rounds, and the start of one more if `count` ends within it."""
        step = len(self.recipe.part_counts)
        return [*range(step - 1, count - 1, step), count - 1]

    def job(self, trial: int, folder: Path) -> Job:
        return Job(
            trial=trial,
            function=f"{__name__}:{take_round.__name__}",
            settings=self.recipe.model_dump(),
            seed=trial,
            software=self.software,
            files=self.files,
        )

    def facts(self) -> dict[str, str]:
        content = self.recipe.model_dump(mode="json")
        names = [kind.name for kind in self.recipe.parts]
        parts = dict(zip(names, content.pop("parts"), strict=True))
        settings = {"MESH": names} | dotted(content) | dotted(parts)
        return {key: json.dumps(value, ensure_ascii=False) for key, value in settings.items()}

    def keep(self, entry: Entry, folder: Path) -> Entry:
        """A round that failed ends the run, since the set would have a gap."""
        if entry.result is None:
            number = self.recipe.round_of(entry.trial)
            raise InputError("images", f"round {number}", str(entry.error))
        if refusal := entry.result.get("refusal"):
            raise InputError(*refusal)
        for name, content in entry.result.pop("files").items():
            with replacing(folder / name) as scratch:
                scratch.write_bytes(content)
        return entry

    def is_whole(self, entry: Entry, folder: Path) -> bool:
        """Whether none of a job's files was deleted, or cut short in a copy or a power cut."""
        numbers = self.recipe.round_up_to(entry.trial)
        paths = [folder / name for one in numbers for name in file_names(one, self.recipe)]
        size = sum(path.stat().st_size for path in paths if path.is_file())
        return entry.result is not None and size == entry.result["bytes"]


def take_round(settings: dict[str, Any], last: int, folder: str | None) -> dict[str, Any]:
    """A worker's job. The files travel back, so no folder need be shared."""
    files: dict[str, bytes] = {}
    try:
        studio = _studio(Recipe.model_validate(settings))
        for picture in studio.pictures(last):
            files |= picture_files(picture, studio)
    except InputError as error:
        return {"refusal": [error.source, error.field, error.cause]}
    notes = [note for drawn in studio.meshes for note in drawn.notes]
    return {"files": files, "bytes": sum(map(len, files.values()))} | (
        {"notes": notes} if notes else {}
    )


def _studio(recipe: Recipe) -> Studio:
    if _STUDIOS and _STUDIOS[0].recipe != recipe:
        _STUDIOS.pop().renderer.close()
    if not _STUDIOS:
        _STUDIOS.append(Studio(recipe))
    return _STUDIOS[0]
