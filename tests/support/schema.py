"""Holds what a command prints under `--json` to the published schema, with no key left undeclared."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

SHAPES = json.loads((Path(__file__).parents[2] / "docs/results.schema.json").read_text("utf-8"))["$defs"]
_CLOSED = {
    name: shape | {"additionalProperties": False} if "properties" in shape else shape
    for name, shape in SHAPES.items()
}


@cache
def _validator(command):
    return Draft202012Validator({"$ref": f"#/$defs/{command}", "$defs": _CLOSED})


def check_output(args, out):
    if "--json" in args and out.startswith("{") and "schema" not in args:
        _validator(next((word for word in args if word in SHAPES), "setup")).validate(json.loads(out))
