"""The diagnosis as a report."""

from advisor_setup.actions.base import Context, Result
from advisor_setup.actions.diagnose.data import DiagnosisData
from advisor_setup.actions.diagnose.view import diagnosis_blocks, diagnosis_data
from advisor_setup.blocks import Gap, Line
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import t
from advisor_setup.rules.diagnosis.verdict import Diagnosis

_EXIT_CODES = {"on": Exit.OK, "off": Exit.NO, "unknown": Exit.UNKNOWN}


def conclude(context: Context, diagnosis: Diagnosis) -> Result[DiagnosisData]:
    steps = []
    if diagnosis.verdict == "on":
        steps = [t("doctor.next.gateway") if diagnosis.snapshot.gateway else "", t("doctor.next.verify")]
    elif any(found.repair for found in diagnosis.blockers):
        steps = [t("doctor.next.repair")]
    blocks = diagnosis_blocks(context, diagnosis)
    if steps:
        blocks += [Gap(), Line(" ".join(filter(None, steps)))]
    return Result(blocks, diagnosis_data(context, diagnosis), exit_code=_EXIT_CODES[diagnosis.verdict])
