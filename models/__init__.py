"""The networks: their architectures, training and export."""

import os

# Ultralytics reads these as it is imported; without them it calls home and installs packages.
os.environ.setdefault("YOLO_OFFLINE", "1")
os.environ.setdefault("YOLO_AUTOINSTALL", "False")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
