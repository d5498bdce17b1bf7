"""Answering with no torch."""

import os

# onnxruntime reports to its maker unless this is set before it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
