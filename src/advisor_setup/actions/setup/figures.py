"""All that the result screen says about money."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from advisor_setup.actions.setup.choices import is_subscriber
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.text import dollars, number, percent, t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.models.offers import AdvisedPair, price_ratio
from advisor_setup.rules.models.pairs import Resolved, resolve
from advisor_setup.rules.plan import Setup
from advisor_setup.rules.usage import consulting, forecast
from advisor_setup.rules.usage.history import History
from advisor_setup.rules.usage.repricing import spent
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import finished_history
from advisor_setup.workbench.cost.wording import amount, fast_mode_note, may_use_credits, spread
from advisor_setup.workbench.flow.work import Work
from advisor_setup.workbench.sessions.wording import usd

_ROUND_RATIOS = {0.5: "half", 2: "twice"}
_SAME_COST = 0.1
"""Two costs that differ by less than this share pass for the same."""


class Figure(NamedTuple):
    """What the user's last 30 days would cost with one setup."""

    usd: float
    """The likely cost."""
    low_usd: float
    text: str
    """The cost or its range, with "at least" where it leaves something out."""


class Figures:
    def __init__(self, snapshot: Snapshot, history: History, pair: AdvisedPair, *, subscriber: bool) -> None:
        """`pair` is the one that the screen offers."""
        self._snapshot = snapshot
        self._history = history
        self._pair = pair
        self._subscriber = subscriber
        self._forecast_of = cache(partial(forecast.forecast, history))
        self._forecast = self._forecast_of(pair.main.shown_id, pair.advisor.shown_id)
        self._spent = spent(history)

    @classmethod
    def of(cls, context: Context, work: Work, snapshot: Snapshot, pair: AdvisedPair) -> "Figures":
        history = finished_history(context, work.costs, snapshot)
        return cls(snapshot, history, pair, subscriber=is_subscriber(snapshot, work))

    @property
    def never_consulted(self) -> bool:
        return consulting.never_consulted(self._history)

    @property
    def has_costs(self) -> bool:
        return self._forecast is not None

    @property
    def title(self) -> str:
        """Of the column of costs."""
        if not self.has_costs:
            return ""
        return t("figures.title-on-plan" if self._subscriber else "figures.title")

    def cost_of(self, setup: Setup) -> Figure | None:
        """None without enough history or a price, and for opusplan without replies in plan mode."""
        if not self.has_costs:
            return None
        history, main = self._history, setup.main.shown_id
        if setup.advisor:
            pair = self._forecast_of(main, setup.advisor.shown_id)
            return Figure(usd(pair.pair.usd), pair.low_usd, spread(pair)) if pair else None
        if setup.main.is_opusplan:
            cost = forecast.cost_of_opusplan(history, main, resolve(self._snapshot, "opus").shown_id)
        else:
            cost = forecast.cost_on(history, main)
        return Figure(usd(cost.usd), cost.usd, amount(*cost)) if cost else None

    def is_as_spent(self, figure: Figure | None) -> bool:
        """Sessions can run on other models than the settings name. "As now" would then have two prices."""
        return figure is None or math.isclose(figure.usd, self._spent.usd, rel_tol=_SAME_COST)

    def may_save(self, figure: Figure | None) -> bool:
        """Whether it may cost less than the user's sessions did, whatever model their settings name."""
        return figure is not None and figure.low_usd < self._spent.usd * (1 - _SAME_COST)

    def price_change(self, old: Resolved, new: Resolved) -> str:
        """A remark on a change of main model. It is empty if the price stays the same, or is not known."""
        ratio = price_ratio(new, old)
        if ratio is None or ratio == 1:
            return ""
        direction = "cheaper" if ratio < 1 else "costlier"
        if self._subscriber:
            if may_use_credits(new.id):
                return t("figures.credits")
            return t("figures.no-credits" if may_use_credits(old.id) else f"figures.{direction}-on-plan")
        if ratio in _ROUND_RATIOS:
            return t(f"figures.{_ROUND_RATIOS[ratio]}")
        times = number(ratio, 0 if ratio == int(ratio) else 1)
        return t(f"figures.{direction}", share=percent(ratio, 1), times=times)

    def consultation(self, advisor: Resolved) -> str:
        """A remark on a new advisor."""
        if self._subscriber:
            return t("figures.credits" if may_use_credits(advisor.id) else "figures.consultation-on-plan")
        price = consulting.consultation_usd(self._history, advisor.shown_id)
        return t("figures.no-price") if price is None else t("figures.consultation", cost=dollars(price))

    def notes(self, before: Setup, after: Setup, *, wants_to_save: bool) -> Iterator[Line]:
        """What the user's own sessions and present model add to the picture."""
        history = self._history
        silent = consulting.silent_run(history)
        if self.never_consulted or (silent and len(consulting.unused(history)) == len(history.advised)):
            yield Line(t("figures.never-consulted", count=silent), "warn")
        if wants_to_save and after.advisor and not before.advisor and not self._is_cheaper(before, after):
            yield Line(t("figures.adds-cost", now=before.main.name, advisor=after.advisor.name), "warn")
        if self._forecast:
            yield Line(self._what_was_spent(self._forecast), "note")
        elif history.pending:
            yield Line(t("cost.forecast.later"), "note")
        elif after.advisor and self._subscriber:
            key = "rereads-on-credits" if may_use_credits(after.advisor.id) else "rereads-on-plan"
            yield Line(t(f"figures.{key}"), "note")
        elif after.advisor and after.ids["advisor"] != before.ids["advisor"]:
            size = consulting.consultation_size(history)
            yield Line(t("figures.rereads", tokens=number(round(size.prompt, -2))), "note")

    def chosen_pair_blocks(self) -> list[Block]:
        """The cost of a pair that was chosen after the menu was shown."""
        if self._forecast is None:
            return []
        text = t(
            "figures.pair-cost-on-plan" if self._subscriber else "figures.pair-cost",
            cost=spread(self._forecast),
            alone=amount(*self._forecast.advisor_alone),
            advisor=self._pair.advisor.name,
        )
        return [Line(text, "note"), Gap()]

    def _is_cheaper(self, before: Setup, after: Setup) -> bool:
        return (price_ratio(after.main, before.main) or 0) < 1 or self.may_save(self.cost_of(after))

    def _what_was_spent(self, found: forecast.Forecast) -> str:
        key = "figures.spent-on-plan" if self._subscriber else "figures.spent"
        sentences = [t(key, n=number(len(self._history.sessions)), cost=amount(*self._spent))]
        if found.basis == "range":
            sentences.append(t("figures.same-tokens-and-range", most=forecast.MOST_CALLS))
        else:
            sentences.append(t("figures.same-tokens"))
        if note := fast_mode_note(self._history):
            sentences.append(note)
        return " ".join(sentences)
