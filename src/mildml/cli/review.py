"""mildml review"""

from pathlib import Path

import click

from mildml.cli import options


@click.command(
    epilog="""\b
Examples:
  mildml review
  mildml review --project mildml-demo/project
  mildml review --port 8080 --no-browser"""
)
@options.project_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default a free one."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(project: Path, port: int, no_browser: bool) -> None:
    """Open a page on this machine where a few answers settle the doubtful faces.

    The address holds a token that changes at each start. Answers are saved as you give them.
    """
    import webbrowser
    from threading import Thread

    from mildml.review.server import ReviewServer

    with ReviewServer(project, port) as server:
        click.echo(server.address)
        click.echo("Answers are saved as you give them. Ctrl-C stops the page.", err=True)
        if not no_browser:
            # Some browsers' launchers return only when their window closes.
            Thread(target=webbrowser.open, args=[server.launch_address], daemon=True).start()
        server.serve()
