import shutil

import pytest

from mildml.pipeline.reviewing.review import Review
from mildml.store.project import Project
from tests.review.scene import write_scene
from tests.review.serving import name_album


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    return write_scene(tmp_path_factory.mktemp("scene"))


@pytest.fixture
def project(scene, tmp_path):
    with Project(shutil.copytree(scene, tmp_path / "project")) as copy:
        yield copy


@pytest.fixture
def review(project):
    return Review(project)


@pytest.fixture(scope="session")
def album(tmp_path_factory, models):
    """Its project lies beside its photos. Tests change copies."""
    return name_album(tmp_path_factory.mktemp("album"), models)
