"""Serving the page on loopback, while the review spreads the answers beside it."""

import errno
import gc
import logging
import sys
from pathlib import Path
from typing import Self

from waitress.server import create_server

from mildml.errors import MildMLError
from mildml.pipeline.reviewing.review import Review
from mildml.review.app import create_app
from mildml.review.guard import MAX_REQUEST_BYTES, Keys
from mildml.store.project import Project

_HOST = "127.0.0.1"
_SECONDS_PER_TURN = 5e-5
_THREADS = 12  # a browser keeps six connections, and some of them wait for answers to spread


class ReviewServer:
    """Listens from the start; `serve` answers until Ctrl-C. Port 0 takes any free one."""

    def __init__(self, folder: Path, port: int = 0) -> None:
        self._folder, keys = folder, Keys()
        with Project(folder) as project:
            _ = project.root  # Refuses a project that no run has filled.
            self._review = Review(project)
            app = create_app(project, self._review, keys)
        # A page of thumbnails always queues, which waitress would warn of.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        try:
            self._server = create_server(
                app,
                host=_HOST,
                port=port,
                threads=_THREADS,
                max_request_body_size=MAX_REQUEST_BYTES,
                # Waitress would spill large bodies, and so photos and names, to temporary files.
                inbuf_overflow=2 * MAX_REQUEST_BYTES,
                outbuf_overflow=1 << 40,
                ident="mildml",
            )
        except OSError as error:
            cause = (
                "is in use" if error.errno == errno.EADDRINUSE else f"is closed ({error.strerror})"
            )
            raise MildMLError(
                f"Port {port} {cause}. Choose another, or leave out --port."
            ) from None
        origin = f"http://{_HOST}:{self._server.effective_port}"
        self.address, self.launch_address = f"{origin}/{keys.token}/", f"{origin}/{keys.ticket}"

    def __enter__(self) -> Self:
        self._review.start(self._folder)
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()
        self._review.stop()

    def serve(self) -> None:
        # A request gets the interpreter's lock back from the spreading thread once for each row.
        sys.setswitchinterval(_SECONDS_PER_TURN)
        gc.freeze()  # or each full collection would stall a page to look through the indexes
        self._server.run()
