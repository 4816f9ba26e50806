"""A local page for OBS, which gives up on a browser source that is not there when OBS starts."""

import json

_PAGE = """<!doctype html>
<meta charset="utf-8">
<title>cardref overlay</title>
<!-- In OBS, choose this as a browser source's local file. It stays clear until cardref is running. -->
<script>
  const overlay = new URL(%s);
  function look() {
    // From another site this is refused, but only a server that is up can refuse.
    fetch(overlay.origin, { method: "POST", mode: "no-cors", cache: "no-store" }).then(
      () => location.replace(overlay),
      () => setTimeout(look, 1000),
    );
  }
  look();
</script>
"""


def launcher_page(overlay_url: str) -> str:
    return _PAGE % (json.dumps(overlay_url).replace("<", "\\u003c"))
