"""Writes the JSON Schemas in docs/ from the types that the code is checked against.

python tools/write_schemas.py
"""

import json
from pathlib import Path
from typing import Any

import msgspec

from advisor_setup.actions.cost.data import CallsData, CompareData, CostData, EstimateData, ForecastData
from advisor_setup.actions.docs import DocsData
from advisor_setup.actions.flows.check import CheckData, GraphData, SourceText
from advisor_setup.actions.monitor.status import StatusData
from advisor_setup.actions.undo import UndoData
from advisor_setup.cli.relay import AskData
from advisor_setup.errors import Error
from advisor_setup.knowledge.flows import flow_format
from advisor_setup.rules.diagnosis.findings import KINDS
from advisor_setup.workbench.diagnosis.data import DiagnosisData
from advisor_setup.workbench.flow.data import FlowData
from advisor_setup.workbench.gateway.data import GatewayData
from advisor_setup.workbench.results import ErrorData
from advisor_setup.workbench.sessions.data import RunPreviewData, VerifyData

DOCS = Path(__file__).parent.parent / "docs"
RESULTS = {
    "setup": [FlowData],
    "troubleshoot": [FlowData],
    "off": [FlowData],
    "tune": [FlowData],
    "monitor": [FlowData],
    "statusline": [StatusData],
    "flows": [CheckData, GraphData, SourceText, FlowData, AskData],
    "ask": [AskData],
    "doctor": [DiagnosisData],
    "docs": [DocsData],
    "verify": [VerifyData, RunPreviewData],
    "cost": [CostData, CallsData, ForecastData, EstimateData, CompareData],
    "gateway": [GatewayData],
    "undo": [UndoData],
}


def results_schema() -> dict[str, Any]:
    _, shapes = msgspec.json.schema_components(
        [ErrorData, *(each for types in RESULTS.values() for each in types)]
    )
    shapes["ErrorDetail"]["properties"]["id"] = {"enum": [error.id for error in Error]}
    shapes["FindingData"]["properties"]["id"] = {"enum": list(KINDS)}
    commands = {
        command: {"anyOf": [{"$ref": f"#/$defs/{each.__name__}"} for each in [*types, ErrorData]]}
        for command, types in RESULTS.items()
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "description": "`COMMAND --json` prints `#/$defs/COMMAND`. New keys and ids may appear.",
        "$defs": commands | shapes,
    }


def schemas() -> dict[Path, dict[str, Any]]:
    return {
        DOCS / "flow.schema.json": flow_format().json_schema(),
        DOCS / "results.schema.json": results_schema(),
    }


if __name__ == "__main__":
    for path, schema in schemas().items():
        path.write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")
