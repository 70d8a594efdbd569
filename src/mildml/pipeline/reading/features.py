"""Which features a project uses: it keeps them until the user names others."""

from dataclasses import replace
from pathlib import Path

from mildml.store.freshness import drop_habits
from mildml.store.project import Project
from mildml.store.vectors import save_metric
from mildml.vision.models import Features, choose_features


def project_features(
    project: Project, wanted: str = "auto", models: Path | None = None
) -> Features:
    current = project.setting("features")
    if models is None and (last := project.setting("models")) and Path(last).is_dir():
        models = Path(last)
    features = choose_features(current if current and wanted == "auto" else wanted, models)
    if current == "sift" and wanted == "auto":
        note = "This project uses sift features. --features sface upgrades it, and names far more."
        return replace(features, note=note)
    return features


def switch_features(project: Project, features: Features, models: Path | None) -> None:
    """Make these the project's features. Faces described by others count for nothing from now."""
    if project.setting("features") != features.name:
        save_metric(project, None)
        project.remember(features=features.name)
        drop_habits(project)
    if models:
        project.remember(models=str(models.resolve()))
