"""The page in Chromium, served by a server that a test can hold up.

Nothing happens unless the test causes it, so no test depends on the machine's speed. An answer has
spread by the time that it is acknowledged, and the page's looks for changes get no reply. The page
is then busy only after an action, which each method here waits out. `Tab.let_run` ends all that.
"""

from contextlib import contextmanager
from threading import Event, Thread
from urllib.parse import urlencode

from playwright.sync_api import expect
from werkzeug.serving import WSGIRequestHandler, make_server

from mildml.pipeline import decisions
from mildml.store.project import Project
from mildml.store.review.faces import shown_faces
from mildml.store.review.people import labels

TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class SlowServer:
    def __init__(self, app, review, folder):
        self.app, self.review, self.folder = app, review, folder
        self.open, self.open_to_looks, self.has_threads = Event(), Event(), False
        self.open.set()
        self._server = make_server("127.0.0.1", 0, self, threaded=True, request_handler=Quiet)
        self.origin = f"http://127.0.0.1:{self._server.port}"
        Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def __call__(self, environ, start_response):
        if environ["PATH_INFO"].endswith("/api/state") and not environ["QUERY_STRING"]:
            self.open_to_looks.wait()
        self.open.wait()
        response = self.app(environ, start_response)
        if environ["REQUEST_METHOD"] == "POST" and not self.has_threads:
            with Project(self.folder) as project:
                while self.review.is_spreading:
                    self.review.spread(project)
        return response

    def close(self):
        self.open.set()
        self.open_to_looks.set()
        self._server.shutdown()
        self._server.server_close()


class Tab:
    def __init__(self, page, address, server, project):
        self.page, self.address, self.server, self.project = page, address, server, project

    def another(self):
        return Tab(self.page.context.new_page(), self.address, self.server, self.project)

    @contextmanager
    def stalled(self):
        """The server answers nothing until the end of the block."""
        self.server.open.clear()
        try:
            yield
        finally:
            self.server.open.set()

    def let_run(self):
        """Naming and the page's looks go on by themselves, so a later click may be ignored."""
        self.server.has_threads = True
        self.server.review.start(self.project.folder)
        self.server.open_to_looks.set()

    def open(self, view, **parameters):
        # Or the last view could be taken for the new one, if they are of one kind.
        self.page.evaluate("document.querySelector('.view')?.remove()")
        self.page.goto(f"{self.address}#{view}?{urlencode(parameters)}")
        self.shows(view)

    def shows(self, view):
        expect(self.page.locator(f".{view}-view")).to_be_visible()
        self.page.evaluate(TWO_FRAMES)  # A photo is laid out once its frame has a size.
        self.ready()

    def ready(self):
        self.page.locator("main:not([aria-busy=true])").wait_for()

    def press(self, *keys):
        """Each key once the page is ready for it."""
        for key in keys:
            self.ready()
            self.page.keyboard.press(key)

    def click(self, name, inside="body"):
        self.ready()
        self.page.locator(inside).get_by_role("button", name=name, exact=True).first.click()

    def tick(self, *faces):
        self.ready()
        for face in faces:
            self.page.locator(f"#face-{face}").click()

    def type_name(self, text, *keys):
        expect(self.page.get_by_role("dialog")).to_be_visible()
        self.page.keyboard.type(text)
        for key in *keys, "Enter":
            self.page.keyboard.press(key)

    def choose(self, text, name):
        """The text goes in at once, so that no later reply replaces the line under the pointer."""
        self.page.get_by_role("combobox", name="Name").fill(text)
        self.page.get_by_role("option", name=name).click()

    def says(self, text):
        expect(self.page.locator("#notice")).to_contain_text(text)

    def asked(self):
        """The face of a one-face question."""
        self.ready()
        return int(self.page.locator(".question").get_attribute("data-face"))

    def value(self, query, *parameters):
        return self.project.db.execute(query, parameters).fetchone()[0]

    def person(self, name):
        return self.value("SELECT id FROM person WHERE label = ?", name)

    def photo_of(self, face):
        return self.value("SELECT photo_id FROM face WHERE id = ?", face)

    def answers(self, faces=None):
        """What the user has said, by face: a name, a verdict, or "not" and a name."""
        every = [id for (id,) in self.project.db.execute("SELECT id FROM face WHERE said")]
        said = {}
        for face in shown_faces(self.project, every if faces is None else faces):
            names = labels(self.project, [face.person, *face.rejected])
            if face.verdict:
                said[face.id] = names[face.person] if face.verdict == "person" else face.verdict
            elif face.rejected:
                said[face.id] = f"not {' or '.join(names[id] for id in face.rejected)}"
        return said

    def history(self):
        return [entry.words for entry in decisions.history(self.project)]
