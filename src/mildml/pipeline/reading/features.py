"""Which features a project uses. It keeps those that it has, unless it only fell back on them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from mildml.pipeline.progress import announce
from mildml.store.freshness import drop_habits
from mildml.store.project import Project
from mildml.store.vectors import save_metric
from mildml.vision.models import Features, choose_features


def project_features(
    project: Project,
    wanted: str = "auto",
    models: Path | None = None,
    *,
    upgrade: bool = False,
    progress: bool = False,
) -> Features:
    """With `upgrade`, a project that fell back on sift tries once more for the sface models."""
    current = project.setting("features")
    if models is None and (last := project.setting("models")) and Path(last).is_dir():
        models = Path(last)
    choose = partial(
        choose_features,
        models=models,
        spare_cache=project.folder / "models",
        tell=lambda message: announce(message, progress),
    )
    if wanted != "auto" or not current:
        return choose(wanted)
    if upgrade and project.setting("fell_back"):
        features = choose("auto", patient=False)
        announce("Upgrading the project from sift to sface", progress and not features.fell_back)
        return features
    if current == "sift":
        note = "This project uses sift features. --features sface upgrades it, and names far more."
        return replace(choose("sift"), note=note)
    return choose(current)


def switch_features(project: Project, features: Features, models: Path | None) -> None:
    """Make these the project's features. Faces described by others count for nothing from now."""
    if project.setting("features") != features.name:
        save_metric(project, None)
        project.remember(features=features.name)
        drop_habits(project)
    if project.setting("fell_back", False) != features.fell_back:
        project.remember(fell_back=features.fell_back)
    if models:
        project.remember(models=str(models.resolve()))
