"""Runs pip with another machine's environment markers, which come as JSON before pip's own arguments.

pip has options for another machine's wheels, and none for its markers. uv has, but reads none of pip's settings.
"""

import importlib
import json
import runpy
import sys
from collections.abc import Mapping
from typing import Any


def main() -> None:
    markers = json.loads(sys.argv.pop(1))
    marker = importlib.import_module("pip._vendor.packaging.markers").Marker
    evaluate = marker.evaluate

    def evaluate_there(self: object, environment: Mapping[str, Any] | None = None, *more: Any, **named: Any) -> Any:
        return evaluate(self, {**(environment or {}), **markers}, *more, **named)

    marker.evaluate = evaluate_there
    runpy.run_module("pip", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
