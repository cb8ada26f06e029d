"""A certificate, and its sentences."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..cuts import Cut
from ..fits import Fit
from . import wording


@dataclass(frozen=True)
class Certificate:
    """What a rule is worth on new data. All its statements hold together with probability 1 − `delta`.

    `risk_upper` bounds the rule's risk, and is `vacuous` if it reaches the largest possible. `excess_upper`
    bounds how much better any rule of the class does. `cut_interval` holds a best cut in the rule's column and
    direction, though not every cut in it is good. A statement that does not apply is None. `rows_needed`, on
    a vacuous certificate, estimates how many rows would help.
    """

    fit: Fit
    delta: float
    method: str
    risk_upper: float
    vacuous: bool
    excess_upper: float | None = None
    cut_interval: tuple[Cut, Cut] | None = None
    recall_lower: float | None = None
    specificity_lower: float | None = None
    rows_needed: int | None = None
    hypotheses: object = None
    costs: tuple[float, float] = field(default=(1, 1), repr=False)
    balanced: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        lines = [f"{self._advice()}. With {wording.confidence(self.delta)} confidence, all of this holds:"]
        lines += [f"- {statement}." for statement in self._statements()]
        if self.vacuous and self.rows_needed:
            lines.append(f"As an estimate, about {self.rows_needed:,} rows would help.")
        elif self.vacuous:
            lines.append("More rows alone may not help.")
        return "\n".join([*lines, self._assumption()])

    def _advice(self) -> str:
        rule = self.fit.rule
        text = getattr(rule, "__name__", str(rule))
        always = {"True": "Predict positive for every row", "False": "Predict negative for every row"}
        return always.get(text, f"Predict positive where {text}")

    def _statements(self) -> list[str]:
        plain = self.costs == (1, 1)
        name = "balanced " * self.balanced + ("error" if plain else "cost" if self.balanced else "cost per row")

        def amount(value: float, unit: str, digits: int = 3) -> str:
            return wording.percent(value, True, digits) + unit if plain else wording.figure(value, True, digits)

        seen = f"{self.fit.risk:.2%}" if plain else f"{self.fit.risk:.3g}"
        statements = [f"Its {name} on new data is at most {amount(self.risk_upper, '%')} ({seen} on these rows)"]
        if self.vacuous:
            statements[0] += ". This bound is vacuous: no rule could do worse"
        for rate, lower in (("recall", self.recall_lower), ("specificity", self.specificity_lower)):
            if lower is not None:
                digits = 3 + (lower > 0.999) + 2 * (lower > 0.9999)
                statements.append(f"Its {rate} on new data is at least {wording.percent(lower, False, digits)}%")
        if self.excess_upper is not None and not self.vacuous:
            statements.append(f"No rule of the class does more than {amount(self.excess_upper, ' points', 2)} better")
        if self.cut_interval is not None:
            statements.append(f"A best cut lies in {wording.interval(*self.cut_interval)}")
        return statements

    def _assumption(self) -> str:
        text = wording.assumption(self.fit.m, self.fit.omitted)
        chosen = "The rule" if self.hypotheses is None else "The class of rules"
        return f"{text}\n{chosen}, and any model behind x, must have been chosen without these rows."
