"""A folder from which a killed run carries on, to the same digits.

`checkpoint.json` holds the format and the settings. `step-N.npz` holds, for the run's Nth call of `Runner.run`,
the `layout` of its chunks, how many are `done`, and their totals under "JOB/NAME". The setting `method` changes
when the same input comes to be computed differently, and stored results are then discarded.
"""

import io
import json
import logging
import os
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from holdsup.engine.tally import Tally
from holdsup.errors import InputError, listing
from holdsup.files import write_atomically

FORMAT = 1
# Each job's repetitions, chunk size, first repetition and family of random numbers.
Layout = Sequence[tuple[int, int, int, int]]


class Checkpoint:
    def __init__(self, folder: str | os.PathLike[str], settings: Mapping[str, Any]) -> None:
        self.folder = Path(folder).expanduser()
        manifest = self.folder / "checkpoint.json"
        text = json.dumps({"format": FORMAT, "settings": settings}, indent=1, default=str)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if manifest.exists():
                stored = json.loads(manifest.read_bytes())
                self._check(stored, json.loads(text)["settings"])
                if stored["settings"].get("method") != settings.get("method"):
                    self._discard()
                    write_atomically(manifest, text.encode())
            elif any(self.folder.glob("step-*.npz")):
                raise self._refusal("has results but no record of their settings")
            else:
                write_atomically(manifest, text.encode())
        except (OSError, json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise self._refusal(f"cannot be used ({error})") from None

    def load(self, step: int, layout: Layout) -> tuple[int, list[Tally]]:
        """The number of finished chunks of this step, and each job's totals over them."""
        totals: list[Tally] = [{} for _ in layout]
        if not self._path(step).exists():
            return 0, totals
        try:
            with self._path(step).open("rb") as file, np.load(file) as stored:
                for key in stored.files:
                    job, _, name = key.partition("/")
                    if name:
                        totals[int(job)][name] = stored[key]
                done, stored_layout = int(stored["done"]), stored["layout"]
        except (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile):
            raise self._refusal(f"has a damaged file, {self._path(step).name}") from None
        if not np.array_equal(stored_layout, layout):
            raise self._refusal("divides its work differently from this run")
        return done, totals

    def save(self, step: int, layout: Layout, done: int, totals: list[Tally]) -> None:
        arrays: dict[str, Any] = {f"{job}/{name}": v for job, tally in enumerate(totals) for name, v in tally.items()}
        buffer = io.BytesIO()
        np.savez(buffer, layout=layout, done=done, **arrays)
        write_atomically(self._path(step), buffer.getvalue())

    def _path(self, step: int) -> Path:
        return self.folder / f"step-{step}.npz"

    def _check(self, stored: dict[str, Any], settings: dict[str, Any]) -> None:
        if stored["format"] > FORMAT:
            raise self._refusal(f"has format {stored['format']}, from a newer holdsup")
        theirs = stored["settings"]
        keys = (key for key in theirs | settings if key != "method")
        if differing := [key for key in keys if json.dumps(theirs.get(key)) != json.dumps(settings.get(key))]:
            raise self._refusal(f"is from a run with other settings ({listing(differing)})")

    def _discard(self) -> None:
        logging.getLogger("holdsup").warning(
            f"The checkpoint in {self.folder} was computed by another method, so the run starts again."
        )
        for step in self.folder.glob("step-*.npz"):
            step.unlink()

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"The checkpoint in {self.folder} {problem}. Choose another folder.", "checkpoint")
