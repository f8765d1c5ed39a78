"""`advisor-setup doctor`."""

from argparse import ArgumentParser
from pathlib import Path

from advisor_setup.cli import values
from advisor_setup.cli.app import App
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import t


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("line", nargs="*", metavar="CLAUDE_ARGS", help=t("doctor.help.line"))
    values.add_approach(parser)
    parser.add_argument("--policy", type=Path, metavar="FILE", help=t("doctor.help.policy"))
    parser.add_argument("--report", action="store_true", help=t("doctor.help.report"))


def run(app: App) -> Exit:
    line = app.args.line
    if app.args.policy:
        context = app.with_policy(app.args.policy)
    elif line:
        context = app.context
    else:
        context = app.in_session()
    app.offer_to_ask_shell(line)
    # The rest is imported while the client starts.
    context.examiner.begin(line)
    from advisor_setup.actions.diagnose import doctor, report

    app.prepare_screen()
    diagnosis = doctor.examine_and_finish(context, line)
    result = doctor.conclude(context, diagnosis)
    if not app.args.report:
        return app.finish(result)
    if app.args.json:
        return app.finish(
            result._replace(
                data=report.anonymous_data(context, doctor.for_scripts(context, diagnosis), result.data)
            )
        )
    app.screen.write(report.markdown(context, doctor.for_people(context, diagnosis)))
    return result.exit_code
