"""`advisor-setup doctor`."""

from argparse import ArgumentParser

from advisor_setup.cli.app import App
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import t


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("line", nargs="*", metavar="CLAUDE_ARGS", help=t("doctor.help.line"))
    parser.add_argument("--report", action="store_true", help=t("doctor.help.report"))


def run(app: App) -> Exit:
    from advisor_setup.actions.diagnose.doctor import report
    from advisor_setup.actions.diagnose.view import markdown

    examiner = app.context.examiner
    diagnosis = examiner.diagnose(examiner.snapshot(app.args.line) if app.args.line else examiner.first)
    result = report(app.context, diagnosis)
    if app.args.report and not app.args.json:
        app.screen.write(markdown(app.context, diagnosis))
        return result.exit_code
    return app.finish(result)
