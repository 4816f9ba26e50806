"""`cardref serve`."""

from contextlib import ExitStack, closing

from cardref.commands.serving import (
    DEFAULT_HOST,
    HostOption,
    NoBrowserOption,
    PortOption,
    dashboard,
    wait_for_interrupt,
)


def serve(
    host: HostOption = DEFAULT_HOST, port: PortOption = None, no_browser: NoBrowserOption = False
) -> None:
    """Open the dashboard on saved games."""
    from cardref.saved.library import Library
    from cardref.server.live.live_app import create_library_app, shut_down

    with closing(Library()) as library, ExitStack() as stack:
        app = create_library_app(library)
        stack.callback(shut_down, app)
        with dashboard(app, host, port, no_browser):
            wait_for_interrupt()
