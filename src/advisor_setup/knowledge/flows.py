"""Loads flow files, and lays a team's nodes over ours."""

import re
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from advisor_setup.engine.schema import Flow
from advisor_setup.errors import Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import find, t


class Flows(NamedTuple):
    by_name: dict[str, Flow]
    files: dict[tuple[str, str], Path]
    """The file that defines each node, and each flow's `start`."""


def load_flows() -> Flows:
    flows = Flows({}, {})
    for folder in filter(None, (library.FLOWS, library.current().team)):
        for path in sorted(folder.glob("[!.]*.toml")):
            name, flow = path.stem, _read(path)
            own = (
                [*flow.nodes, "start"]
                if "start" in flow.model_fields_set or name not in flows.by_name
                else flow.nodes
            )
            flows.files.update({(name, key): path for key in own})
            if base := flows.by_name.get(name):
                start = flow.start if "start" in flow.model_fields_set else base.start
                flow = Flow.model_construct(start=start, nodes=base.nodes | flow.nodes)
            flows.by_name[name] = flow
    return flows


def _read(path: Path) -> Flow:
    if not re.fullmatch(r"[a-z0-9-]+", path.stem):
        raise Problem("flows.bad-name", Exit.USAGE, path=path)
    try:
        return Flow.model_validate(library.read_toml(path))
    except ValidationError as error:
        lines = []
        for each in error.errors()[:10]:
            # Within a node, pydantic puts the node's type in the path.
            place = [*each["loc"][:2], *each["loc"][3:]]
            reason = find(f"flows.schema.{each['type']}") or t("flows.schema.other")
            lines.append(f"{'.'.join(map(str, place))}: {reason}")
        raise Problem("flows.invalid", Exit.USAGE, path=path, reasons="\n".join(lines)) from None
