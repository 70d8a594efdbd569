import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from mildml.pipeline.reviewing.review import Review
from mildml.review.app import create_app
from mildml.review.guard import Keys
from mildml.store.project import Project
from tests.review.staging import write_stage
from tests.review.tab import SlowServer, Tab

PATIENCE = 120_000  # milliseconds, for a busy machine that has yet to compile the namer


@pytest.fixture(scope="session")
def stage(tmp_path_factory):
    return write_stage(tmp_path_factory.mktemp("stage"))


@pytest.fixture
def faces_of(stage):
    return stage[1]


@pytest.fixture
def project(stage, tmp_path):
    with Project(shutil.copytree(stage[0], tmp_path / "project")) as copy:
        yield copy


@pytest.fixture
def review(project):
    return Review(project)


@pytest.fixture
def app(project, review):
    return create_app(project, review, Keys("the-token", "the-ticket"))


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture(scope="package")
def browser(chromium):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser, app, review, project):
    server, faults = SlowServer(app, review, project.folder), []
    address = f"{server.origin}/the-token/"
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        yield Tab(page, address, server, project)
    server.close()
    review.stop()
    assert not faults and not review.trouble
