"""A WebKitGTK window, which opens each address that comes on its standard input.

It saves downloads in FOLDER/saved, and shares a camera if FOLDER/camera exists.
"""

import json
import sys
from pathlib import Path

import gi

gi.require_versions({"Gtk": "3.0", "WebKit2": "4.1"})
from gi.repository import GLib, Gtk, WebKit2  # noqa: E402

options, folder = json.loads(sys.argv[1]), Path(sys.argv[2])
(folder / "saved").mkdir()


def save(_, download):
    def begin(_, name):
        download.set_destination((folder / name).as_uri())
        download.connect("finished", lambda _: (folder / name).rename(folder / "saved" / name))
        return True

    download.connect("decide-destination", begin)


def answer(_, request):
    request.allow() if (folder / "camera").exists() else request.deny()
    return True


def announce(_, event):
    if event == WebKit2.LoadEvent.FINISHED:
        view.disconnect(announcing)
        print("ready", flush=True)


context = WebKit2.WebContext.new_ephemeral()
context.connect("download-started", save)
if options["trusting"]:
    context.get_website_data_manager().set_tls_errors_policy(WebKit2.TLSErrorsPolicy.IGNORE)
settings = WebKit2.Settings(
    enable_developer_extras=True,
    enable_media_stream=True,
    enable_mock_capture_devices=True,
    hardware_acceleration_policy=WebKit2.HardwareAccelerationPolicy.NEVER,
)
view = WebKit2.WebView(web_context=context, settings=settings)
view.connect("permission-request", answer)
announcing = view.connect("load-changed", announce)
view.load_uri("about:blank")
GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN, lambda *_: view.load_uri(input()) or True)
window = Gtk.Window(default_width=options["width"], default_height=options["height"], child=view)
window.show_all()
Gtk.main()
