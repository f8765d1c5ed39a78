"""The result screen in words: the recommendation, what it changes, and the menu of approaches."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from advisor_setup.actions.setup import reasons
from advisor_setup.actions.setup.figures import Figure, Figures
from advisor_setup.blocks import Block, Choice, Gap, Heading, Line, Table
from advisor_setup.knowledge.evidence import study_values
from advisor_setup.knowledge.text import find, t
from advisor_setup.rules.approach import Approach, describe
from advisor_setup.rules.models.effort import is_lower
from advisor_setup.rules.models.offers import costs_less
from advisor_setup.rules.models.pairs import Resolved
from advisor_setup.rules.plan import Setup
from advisor_setup.workbench.flow.work import Work

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.data import ChangeData, OptionData

_AS_ASKED = ("asked-anyway", "asked-in-vain")
"""With these reasons, the user gets what they came for, and we do not call it a recommendation."""
_LIGHT_FAMILIES = ("haiku", "sonnet")


class Option(NamedTuple):
    """One approach, as it would be on this machine."""

    approach: Approach
    setup: Setup
    ruled_out: str | None
    """Why it cannot be chosen, as a key of `setup.ruled-out`."""
    opt_in_lifts: str | None
    """What keeps it off until the user opts in, as a key of the same table."""
    cost: Figure | None


class Reason(NamedTuple):
    how_it_works: str
    why: str


def reason(work: Work, wording: str, setup: Setup, goal: str | None) -> Reason:
    """`wording` is a key of `setup.approaches`. `goal` is the one that the user stated, if they did."""
    said = reasons.said_sentence(work.facts.get("task"), goal)
    return Reason(how_it_works(wording, setup), f"{said} {reasons.why_sentence(work)}".strip())


def refusal(approach: Approach, ruling: str) -> Line:
    name = t(f"setup.approaches.{approach}.name")
    return Line(t("setup.cannot-use", approach=name, why=reasons.ruling_sentence(ruling)), "bad")


def changes_data(before: Setup, after: Setup) -> "list[ChangeData]":
    old, new = before.ids, after.ids
    return [{"what": what, "from": old[what], "to": new[what]} for what in old if old[what] != new[what]]


class Screen(NamedTuple):
    """What the words depend on, whichever approach they are about. Of `options`, the first is recommended."""

    before: Setup
    figures: Figures

    def blocks(
        self, options: Sequence[Option], why: str, reason: Reason, *, wants_to_save: bool
    ) -> list[Block]:
        """Everything above the menu."""
        after = options[0].setup
        headline = t(f"setup.approaches.{self.wording(options[0], options)}.headline", **_full_names(after))
        title = "setup.as-asked" if why in _AS_ASKED else "setup.recommended"
        blocks: list[Block] = [Gap(), Heading(t(title, approach=headline)), Line(reason.how_it_works)]
        if reason.why:
            blocks.append(Line(reason.why))
        blocks += [*self.changes(after), *self.evidence(after)]
        return [*blocks, *self.figures.notes(self.before, after, wants_to_save=wants_to_save), Gap()]

    def changes(self, after: Setup, *, is_final: bool = False) -> list[Block]:
        """The table of what differs from today's setup. Until it is final, a saved advisor may yet stay."""
        old, new = self.before.ids, after.ids
        rows = []
        if old["main-model"] != new["main-model"]:
            was, becomes = self.before.main.name_as_main, after.main.name_as_main
            rows.append(_row("main-model", was, becomes, self._on_main(after)))
        if old["effort"] != new["effort"]:
            default = t("setup.default-effort")
            remark = _on_effort(self.before.effort, after.effort)
            rows.append(_row("effort", self.before.effort or default, after.effort or default, remark))
        if old["advisor"] != new["advisor"]:
            remark = "" if is_final and not after.advisor else self._on_advisor(after)
            rows.append(_row("advisor", _advisor_name(self.before), _advisor_name(after), remark))
        if not rows:
            return [Gap(), Line(t("setup.changes.nothing")), Gap()]
        return [Gap(), Heading(t("setup.changes.title")), Table(["", "", ""], rows), Gap()]

    def evidence(self, after: Setup) -> Iterator[Line]:
        """The published figure for what is lost or gained, where there is one."""
        if {_is_light(self.before.main), _is_light(after.main)} == {True, False}:
            yield Line(t("setup.evidence.models", **study_values("one-model")), "note")
        elif self._only_thinks_less(after):
            yield Line(t("setup.evidence.effort", **study_values("one-model")), "note")

    def wording(self, option: Option, options: Sequence[Option]) -> str:
        """The key of an option's words in `setup.approaches`: its own name, where that is not misleading."""
        if option.approach == "model" and self._only_thinks_less(option.setup):
            return "less-effort"
        if option.approach == "none" and option.setup.main.is_same(self.before.main):
            strong = next(other.setup.main for other in options if other.approach == "model")
            return "none" if costs_less(option.setup.main, strong) else "same"
        return option.approach

    def menu(self, options: Sequence[Option], why: str) -> list[Choice]:
        menu = []
        for option in options:
            wording = self.wording(option, options)
            label = t(f"setup.approaches.{wording}.label", **_short_names(option.setup))
            if option is options[0] and why not in _AS_ASKED:
                label = t("setup.menu.recommended", label=label)
            elif self._is_present_setup(option) and wording != "same":
                key = "setup.menu.as-now" if self.figures.is_as_spent(option.cost) else "setup.menu.as-set"
                label = t(key, label=label)
            disabled = reasons.ruling_hint(option.ruled_out) if option.ruled_out else ""
            menu.append(Choice(option.approach, label, self._hint(option, wording), disabled))
        return menu

    def menu_as_table(self, menu: Sequence[Choice]) -> list[Block]:
        """For a run that asks nothing, and so shows no menu."""
        rows = [(choice.id, choice.label, choice.disabled or choice.hint) for choice in menu]
        return [Line(t("setup.menu.answer")), Table(["", "", self.figures.title], rows), Gap()]

    def option_data(self, option: Option, options: Sequence[Option]) -> "OptionData":
        if ruling := option.ruled_out or option.opt_in_lifts:
            explanation = reasons.ruling_sentence(ruling)
        else:
            explanation = how_it_works(self.wording(option, options), option.setup)
        is_whole = not ruling and not describe(option.approach).has_subagent
        cost = option.cost.usd if option.cost and is_whole else None
        return {"id": option.approach, "available": not ruling, "reason": explanation, "cost_usd": cost}

    def _is_present_setup(self, option: Option) -> bool:
        return option.setup.ids == self.before.ids and not describe(option.approach).has_subagent

    def _only_thinks_less(self, after: Setup) -> bool:
        return after.main.is_same(self.before.main) and is_lower(after.effort, self.before.effort)

    def _hint(self, option: Option, wording: str) -> str:
        if option.opt_in_lifts:
            return t("setup.menu.needs-opt-in")
        if option.cost and wording == "less-effort":
            # Every figure assumes the same tokens, and this one saves by using fewer.
            return t("setup.menu.before-saving", cost=option.cost.text)
        if option.cost and describe(option.approach).has_subagent:
            # A history does not show how much a subagent would be used.
            return t("setup.menu.plus-each-job", cost=option.cost.text)
        if option.cost:
            return option.cost.text
        if self.figures.has_costs:
            return find(f"setup.approaches.{wording}.no-figure") or t("setup.no-price")
        return t(f"setup.approaches.{wording}.hint")

    def _on_main(self, after: Setup) -> str:
        old, new = self.before.main, after.main
        if new.is_opusplan:
            return t("setup.changes.opusplan")
        remarks = [self.figures.price_change(old, new)]
        if old.rank is not None and new.rank is not None and old.rank != new.rank:
            remarks.append(t("setup.changes.weaker" if new.rank < old.rank else "setup.changes.stronger"))
        return ", ".join(filter(None, remarks))

    def _on_advisor(self, after: Setup) -> str:
        if after.advisor is None:
            return t("setup.changes.advisor-removed")
        return self.figures.consultation(after.advisor)


def how_it_works(wording: str, setup: Setup) -> str:
    return t(f"setup.approaches.{wording}.how", **_short_names(setup))


def _is_light(main: Resolved) -> bool | None:
    """None for a model that we do not know."""
    return main.model.family in _LIGHT_FAMILIES if main.model else None


def _row(what: str, old: str, new: str, remark: str) -> tuple[str, str, str]:
    return t(f"setup.changes.labels.{what}"), t("setup.changes.from-to", old=old, new=new), remark


def _on_effort(old: str | None, new: str | None) -> str:
    if is_lower(new, old):
        return t("setup.changes.less-effort")
    if is_lower(old, new):
        return t("setup.changes.more-effort")
    return t("setup.changes.effort-per-model") if new is None else ""


def _advisor_name(setup: Setup) -> str:
    return setup.advisor.name if setup.advisor else t("setup.changes.no-advisor")


def _full_names(setup: Setup) -> dict[str, str]:
    return {"main": setup.main.name_as_main, "advisor": _advisor_name(setup), "effort": setup.effort or ""}


def _short_names(setup: Setup) -> dict[str, str]:
    """Without version numbers, unless only those tell the two models apart."""
    full = _full_names(setup)
    short = {role: name.split(" ")[0] for role, name in full.items()}
    return full if short["main"] == short["advisor"] else short
