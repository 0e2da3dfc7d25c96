"""One training job, from labelled images to a model folder with its card."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

import shapely

from dentview.detection.upscaling import LEARNT
from dentview.domain.errors import DentviewError
from dentview.domain.wording import counted
from dentview.domain.writing import replacing
from dentview.evaluation.scoreboard import Figure
from dentview.imaging.files import content_hash
from dentview.networks.catalogue import RECIPES, SHIPPED, weights_for
from dentview.services.datasets import LabelledImage
from dentview.services.models import Model
from dentview.services.training import cards
from dentview.services.training.preparing import Preparer, plain_example
from dentview.services.training.testing import TASKS_OF, Tracker, held_out_results
from dentview.training.curves import draw_losses
from dentview.training.examples import Example
from dentview.training.run import Plan
from dentview.training.splits import Part
from dentview.training.team import Team


@dataclass(frozen=True)
class Job:
    recipe: str
    plan: Plan
    out: Path
    start: Path | None = None  # the model to fine-tune

    def run(self, items: Sequence[LabelledImage], parts: Sequence[Part], track: Tracker) -> dict[str, Figure]:
        """Returns the figures on the test part."""
        held = {part: [item for item, own in zip(items, parts, strict=True) if own is part] for part in Part}
        if not held[Part.TRAINING]:
            raise DentviewError(
                f"No image is left to train on: {counted(len(items), 'image is', 'images are')} held back."
            )
        team, plan = Team(), replace(self.plan, start_from=self._starting_weights())
        prepare = plain_example if self.recipe in LEARNT else Preparer(self.start or SHIPPED).example
        prepared = [(item, prepare(item)) for item in track(held[Part.TRAINING], "Preparing")]
        suited = [(item, example) for item, example in prepared if example and self._learns_from(example)]
        trained = [item for item, _ in suited]
        hashes = [content_hash(item.path) for item in trained]
        self._check_same_run(signature := self._signature(trained, hashes))
        team.wait()
        try:
            if team.leads:
                self._record(signature, hashes)
                cards.write_card(self.out, self.recipe, "**Its training has not finished.**", trained, [])
            resolve_name(RECIPES[self.recipe].trainer)([example for _, example in suited], self.out, plan)
        finally:
            if team.leads and (losses := cards.logged_losses(self.out, self.recipe)):
                draw_losses(losses, self.out / f"{self.recipe}.losses.png")
        if not team.leads:
            return {}
        figures, results = held_out_results(self.recipe, self.out, held, track) if self.recipe in TASKS_OF else ({}, [])
        method = self._method(team.size, len(prepared) - len(trained))
        cards.write_card(self.out, self.recipe, method, trained, results)
        return figures

    def _learns_from(self, example: Example) -> bool:
        """The radiograph network also learns to turn photographs down."""
        return self.recipe == "radiograph" or (example.colour is not None) == ("gums" in TASKS_OF.get(self.recipe, ()))

    def _starting_weights(self) -> Path | None:
        if self.out.resolve() in (SHIPPED.resolve(), self.start and self.start.resolve()):
            raise DentviewError("Training would overwrite the model that it starts from. Choose another --out folder.")
        if self.start and not weights_for(self.recipe, self.start).exists():
            raise DentviewError(f"{self.start} has no weights of the recipe {self.recipe} to start from.")
        return self.start and weights_for(self.recipe, self.start)

    def _signature(self, trained: Sequence[LabelledImage], hashes: Sequence[str]) -> dict[str, object]:
        data = hashlib.sha256(" ".join(hashes).encode())
        for mark in (mark for item in trained for mark in item.marks):
            data.update(repr((mark.label, mark.attributes.as_text(), shapely.to_wkb(mark.geometry))).encode())
        start = self.start and content_hash(weights_for(self.recipe, self.start))
        return {"data": data.hexdigest(), "seed": self.plan.seed, "batch size": self.plan.batch_size, "start": start}

    def _check_same_run(self, signature: dict[str, object]) -> None:
        record = self.out / f"{self.recipe}.run.json"
        if record.exists() and (self.out / f"{self.recipe}.checkpoint").exists():
            earlier = json.loads(record.read_text())
            if changed := " and ".join(name for name, value in signature.items() if earlier.get(name) != value):
                advice = "Choose another --out folder; --from can name this one to go on from its weights."
                raise DentviewError(f"{self.out} holds a run that differs in its {changed}. {advice}")

    def _record(self, signature: dict[str, object], hashes: Sequence[str]) -> None:
        self.out.mkdir(parents=True, exist_ok=True)
        earlier = (Model(folder).trained_on() or () for folder in (self.out, self.start) if folder)
        listing = "".join(f"{each}\n" for each in sorted(set(hashes).union(*earlier)))
        for name, text in ((f"{self.recipe}.run.json", json.dumps(signature, indent=1)), ("trained_on.txt", listing)):
            with replacing(self.out / name) as path:
                path.write_text(text)

    def _method(self, processes: int, skipped: int) -> str:
        last = cards.logged_losses(self.out, self.recipe)[-1]
        origin = "ImageNet weights where the recipe has them" if self.plan.pretrained else "random weights"
        if self.start:
            origin = "the shipped model" if self.start == SHIPPED else "another trained model"
        steps = f"{last['step']:,} steps of {self.plan.batch_size * processes} in {last.get('seconds', 0) / 60:.0f} min"
        text = f"It started from {origin}, with seed {self.plan.seed}, and took {steps}."
        if last["step"] < RECIPES[self.recipe].steps / 2 and not self.start:
            text += f" The recipe asks for {RECIPES[self.recipe].steps:,} steps, so **this model is undertrained**."
        return text + f" {counted(skipped, 'further image')} did not suit it." * bool(skipped)
