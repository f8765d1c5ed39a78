"""The result screen in words: the recommendation, what it changes, and the menu of approaches."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from advisor_setup.actions.setup import reasons
from advisor_setup.blocks import Block, Choice, Gap, Heading, Line, Table
from advisor_setup.knowledge.evidence import study_values
from advisor_setup.knowledge.text import dollars, find, number, percent, t
from advisor_setup.rules.approach import Approach, describe
from advisor_setup.rules.models.effort import is_lower
from advisor_setup.rules.models.offers import costs_less, price_ratio
from advisor_setup.rules.models.pairs import Resolved
from advisor_setup.rules.plan import Setup, is_opusplan
from advisor_setup.rules.usage import worth
from advisor_setup.rules.usage.prices import example_tokens
from advisor_setup.workbench.flow.work import Work
from advisor_setup.workbench.sessions.wording import usd

if TYPE_CHECKING:
    from advisor_setup.rules.usage.history import History
    from advisor_setup.workbench.flow.data import ChangeData, OptionData

_ROUND_RATIOS = {0.5: "half", 2: "twice"}
_SAME_COST = 0.1
"""Two costs that differ by less than this share pass for the same."""


class Cost(NamedTuple):
    """What the user's last 30 days would cost, in dollars."""

    likely: float
    low: float
    high: float


class Option(NamedTuple):
    """One approach, as it would be on this machine."""

    approach: Approach
    setup: Setup
    ruled_out: str | None
    """Why it cannot be chosen, as a key of `setup.ruled-out`."""
    opt_in_lifts: str | None
    """What keeps it off until the user opts in, as a key of the same table."""
    cost: Cost | None


class Reason(NamedTuple):
    how_it_works: str
    why: str


def reason(work: Work, approach: Approach, setup: Setup, goal: str | None) -> Reason:
    """`goal` is the one that the user stated, if they did."""
    said = reasons.said_sentence(work.facts.get("task"), goal)
    return Reason(_how_it_works(approach, setup), f"{said} {reasons.why_sentence(work)}".strip())


def refusal(approach: Approach, ruling: str) -> Line:
    name = t(f"setup.approaches.{approach}.name")
    return Line(t("setup.cannot-use", approach=name, why=reasons.ruling_sentence(ruling)), "bad")


def option_data(option: Option) -> "OptionData":
    ruling = option.ruled_out or option.opt_in_lifts
    return {
        "id": option.approach,
        "available": not ruling,
        "reason": reasons.ruling_sentence(ruling) if ruling else _how_it_works(option.approach, option.setup),
        "cost_usd": usd(option.cost.likely) if option.cost and not ruling else None,
    }


def changes_data(before: Setup, after: Setup) -> "list[ChangeData]":
    old, new = before.ids, after.ids
    return [{"what": what, "from": old[what], "to": new[what]} for what in old if old[what] != new[what]]


def other_models() -> Choice:
    return Choice("other", t("setup.menu.other"))


class Screen(NamedTuple):
    """What the words depend on, whichever approach they are about."""

    before: Setup
    history: "History"
    forecast: worth.Forecast | None
    """For the chosen pair. None without enough history."""
    subscriber: bool

    def cost_of(self, approach: Approach, setup: Setup) -> Cost | None:
        """There is none for opusplan or a subagent: a history does not show how they would be used."""
        forecast = self.forecast
        if forecast is None or describe(approach).has_subagent or is_opusplan(setup.main):
            return None
        if setup.advisor:
            return Cost(forecast.pair_usd, forecast.low_usd, forecast.high_usd)
        amount = worth.cost_on(self.history, setup.main.shown_id)
        return None if amount is None else Cost(amount, amount, amount)

    def blocks(self, option: Option, why: str, reason: Reason, *, wants_to_save: bool) -> list[Block]:
        """Everything above the menu."""
        names = _full_names(option.setup)
        headline = t(f"setup.approaches.{option.approach}.headline", **names)
        title = "setup.as-asked" if why == "asked-anyway" else "setup.recommended"
        blocks: list[Block] = [Gap(), Heading(t(title, approach=headline)), Line(reason.how_it_works)]
        if reason.why:
            blocks.append(Line(reason.why))
        blocks += self.changes(option.setup)
        if why == "quality" and _is_move_from_sonnet_to_opus(self.before, option.setup):
            blocks.append(Line(t("setup.notes.one-model", **study_values("one-model")), "note"))
        blocks += self._notes(option, wants_to_save=wants_to_save)
        return [*blocks, Gap()]

    def changes(self, after: Setup, *, is_final: bool = False) -> list[Block]:
        """The table of what differs from today's setup. Until it is final, a saved advisor may yet stay."""
        old, new = self.before.ids, after.ids
        rows = []
        if old["main-model"] != new["main-model"]:
            rows.append(_row("main-model", _main_name(self.before), _main_name(after), self._on_main(after)))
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

    def pair_cost(self, setup: Setup) -> list[Block]:
        """The cost of a pair that was chosen after the menu was shown."""
        cost = self.cost_of("advisor", setup)
        if cost is None or self.forecast is None:
            return []
        key = "setup.notes.pair-cost-on-plan" if self.subscriber else "setup.notes.pair-cost"
        text = t(key, cost=_amount(cost), alone=dollars(self.forecast.alone_usd), **_full_names(setup))
        return [Line(text, "note"), Gap()]

    @property
    def cost_title(self) -> str:
        if self.forecast is None:
            return ""
        return t("setup.menu.cost-on-plan" if self.subscriber else "setup.menu.cost")

    def menu(self, options: Sequence[Option], why: str) -> list[Choice]:
        """The first option is the recommended one."""
        menu = []
        for option in options:
            wording = _wording(option, options, self.before.main)
            label = t(f"setup.approaches.{wording}.label", **_short_names(option.setup))
            if option is options[0] and why != "asked-anyway":
                label = t("setup.menu.recommended", label=label)
            elif wording not in ("subagent", "same") and option.setup.ids == self.before.ids:
                label = t(
                    "setup.menu.as-now" if self._is_what_they_ran(option) else "setup.menu.as-set",
                    label=label,
                )
            disabled = reasons.ruling_hint(option.ruled_out) if option.ruled_out else ""
            menu.append(Choice(option.approach, label, self._hint(option, wording), disabled))
        return menu

    def menu_as_table(self, menu: Sequence[Choice]) -> list[Block]:
        """For a run that asks nothing, and so shows no menu."""
        rows = [(choice.id, choice.label, choice.disabled or choice.hint) for choice in menu]
        return [Line(t("setup.menu.answer")), Table(["", "", self.cost_title], rows), Gap()]

    def _is_what_they_ran(self, option: Option) -> bool:
        """Sessions can run on other models than the settings name. "As now" would then have two prices."""
        if self.forecast is None or option.cost is None:
            return True
        return math.isclose(option.cost.likely, self.forecast.actual_usd, rel_tol=_SAME_COST)

    def _may_save(self, option: Option) -> bool:
        """Whether it may cost less than the user's sessions did, whatever model their settings name."""
        if self.forecast is None or option.cost is None:
            return False
        return option.cost.low < self.forecast.actual_usd * (1 - _SAME_COST)

    def _hint(self, option: Option, wording: str) -> str:
        if option.opt_in_lifts:
            return t("setup.menu.needs-opt-in")
        if option.cost:
            return _amount(option.cost)
        if self.forecast:
            return find(f"setup.approaches.{option.approach}.no-figure") or t("setup.no-price")
        return t(f"setup.approaches.{wording}.hint")

    def _on_main(self, after: Setup) -> str:
        old, new = self.before.main, after.main
        if is_opusplan(after.main):
            return t("setup.changes.opusplan")
        remarks = []
        ratio = price_ratio(new, old)
        if ratio is not None and ratio != 1:
            remarks.append(self._on_price(ratio))
        if old.rank is not None and new.rank is not None and old.rank != new.rank:
            remarks.append(t("setup.changes.weaker" if new.rank < old.rank else "setup.changes.stronger"))
        return ", ".join(remarks)

    def _on_price(self, ratio: float) -> str:
        direction = "cheaper" if ratio < 1 else "costlier"
        if self.subscriber:
            return t(f"setup.changes.{direction}-on-plan")
        if ratio in _ROUND_RATIOS:
            return t(f"setup.changes.{_ROUND_RATIOS[ratio]}")
        times = number(ratio, 0 if ratio == int(ratio) else 1)
        return t(f"setup.changes.{direction}", share=percent(ratio, 1), times=times)

    def _on_advisor(self, after: Setup) -> str:
        if after.advisor is None:
            return t("setup.changes.advisor-removed")
        if self.subscriber:
            return t("setup.changes.consultation-on-plan")
        price = worth.consultation_usd(self.history, after.advisor.shown_id)
        return t("setup.no-price") if price is None else t("setup.changes.consultation", cost=dollars(price))

    def _notes(self, option: Option, *, wants_to_save: bool) -> Iterator[Line]:
        """What the user's own sessions and present model add to the picture."""
        before, after = self.before, option.setup
        if unused := worth.never_consulted(self.history):
            yield Line(t("setup.notes.never-consulted", count=unused), "warn")
        is_no_cheaper = (price_ratio(after.main, before.main) or 0) >= 1 and not self._may_save(option)
        if wants_to_save and after.advisor and not before.advisor and is_no_cheaper:
            yield Line(t("setup.notes.adds-cost", now=before.main.name, advisor=after.advisor.name), "warn")
        if self.forecast:
            key = "setup.notes.spent-on-plan" if self.subscriber else "setup.notes.spent"
            sessions, spent = number(self.forecast.sessions), dollars(self.forecast.actual_usd)
            text = t(key, n=sessions, cost=spent)
            if self.forecast.basis == "range" and after.advisor:
                text += " " + t("setup.notes.range", most=worth.MOST_CALLS)
            yield Line(text, "note")
        elif self.history.pending:
            yield Line(t("cost.forecast.later"), "note")
        elif after.advisor and self.subscriber:
            yield Line(t("setup.notes.rereads-on-plan"), "note")
        elif after.advisor and after.ids["advisor"] != before.ids["advisor"]:
            size = worth.typical_consultation(self.history) or example_tokens(self.history.prices.catalog)
            yield Line(t("setup.notes.rereads", tokens=number(round(size.prompt, -2))), "note")


def _how_it_works(approach: Approach, setup: Setup) -> str:
    return t(f"setup.approaches.{approach}.how", **_short_names(setup))


def _wording(option: Option, options: Sequence[Option], present: Resolved) -> str:
    """The key of an option's words. `none` is not called low-cost when it only keeps an expensive model."""
    if option.approach != "none":
        return option.approach
    strong = next(other.setup.main for other in options if other.approach == "model")
    is_cheaper = costs_less(option.setup.main, strong)
    return "none" if is_cheaper or not option.setup.main.is_same(present) else "same"


def _is_move_from_sonnet_to_opus(before: Setup, after: Setup) -> bool:
    """The one change of model for which there is a published measurement."""
    old, new = before.main.model, after.main.model
    return old is not None and new is not None and (old.family, new.family) == ("sonnet", "opus")


def _row(what: str, old: str, new: str, remark: str) -> tuple[str, str, str]:
    return t(f"setup.changes.labels.{what}"), t("setup.changes.from-to", old=old, new=new), remark


def _on_effort(old: str | None, new: str | None) -> str:
    if is_lower(new, old):
        return t("setup.changes.less-effort")
    if is_lower(old, new):
        return t("setup.changes.more-effort")
    return t("setup.changes.effort-per-model") if new is None else ""


def _amount(cost: Cost) -> str:
    low, high = dollars(cost.low), dollars(cost.high)
    return low if low == high else t("setup.menu.range", low=low, high=high)


def _main_name(setup: Setup) -> str:
    return "opusplan" if is_opusplan(setup.main) else setup.main.name


def _advisor_name(setup: Setup) -> str:
    return setup.advisor.name if setup.advisor else t("setup.changes.no-advisor")


def _full_names(setup: Setup) -> dict[str, str]:
    return {"main": _main_name(setup), "advisor": _advisor_name(setup)}


def _short_names(setup: Setup) -> dict[str, str]:
    """Without version numbers, unless only those tell the two models apart."""
    full = _full_names(setup)
    short = {role: name.split(" ")[0] for role, name in full.items()}
    return full if short["main"] == short["advisor"] else short
