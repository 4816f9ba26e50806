"""A local page for OBS, which gives up on a browser source that is not there when OBS starts."""

import json

from cardref.server.guards import PING

_PAGE = """<!doctype html>
<meta charset="utf-8">
<title>cardref overlay</title>
<!-- In OBS, choose this as a browser source's local file. It stays clear until cardref is running. -->
<script>
  const overlay = new URL(%s);
  function look() {
    fetch(new URL(%s, overlay), { mode: "no-cors", cache: "no-store" }).then(
      () => location.replace(overlay),
      () => setTimeout(look, 1000),
    );
  }
  look();
</script>
"""


def launcher_page(overlay_url: str) -> str:
    return _PAGE % (json.dumps(overlay_url).replace("<", "\\u003c"), json.dumps(PING))
