"""`cardref serve`."""

from contextlib import closing

from cardref.commands.serving import (
    DEFAULT_HOST,
    HostOption,
    NoBrowserOption,
    PortOption,
    announce,
    wait_for_interrupt,
)


def serve(
    host: HostOption = DEFAULT_HOST, port: PortOption = None, no_browser: NoBrowserOption = False
) -> None:
    """Open the dashboard on saved games."""
    from cardref.saved.library import Library
    from cardref.server.app import create_app
    from cardref.server.listener import Listener

    with closing(Library()) as library, Listener(create_app(library), host, port) as listener:
        announce(listener.url(), no_browser)
        wait_for_interrupt()
