"""The `gate` section of params.yaml."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta

from nearline.errors import NearlineError, suggestion
from nearline.settings.options import Section, parse_options, parse_section
from nearline.settings.params import Params
from nearline.validation.metrics import METRICS

Tolerance = Annotated[float, Meta(ge=0)]


@dataclass
class Rule:
    tolerance: Annotated[Tolerance | None, Meta(description="a number from 0, or null")] = None
    limit: Annotated[float | None, Meta(description="a number, or null")] = None


@dataclass
class GateSettings:
    tolerance: Annotated[Tolerance, Meta(description="a number from 0")] = 0.03
    metrics: Section = field(default_factory=dict)
    models: Section = field(default_factory=dict)


class Limits:
    def __init__(self, params: Params) -> None:
        settings = parse_options(GateSettings, params.raw.get("gate"), "gate")
        self._tolerance = settings.tolerance
        self._shared = _rules(settings.metrics, "gate.metrics")
        self._own = {
            name: _rules(entry, f"gate.models.{name}") for name, entry in settings.models.items()
        }
        for name in self._own:
            if name not in params.models:
                raise NearlineError(
                    f"gate.models.{name}: there is no such model. {suggestion(name, params.models)}"
                )

    def rules(self, model: str, defaults: tuple[str, ...]) -> dict[str, tuple[float, float | None]]:
        """The tolerance and fixed limit of each judged metric. A model's own rule comes first."""
        own, found = self._own.get(model, {}), {}
        for metric in (*defaults, *self._shared, *own):
            chain = [rules[metric] for rules in (own, self._shared) if metric in rules]
            found[metric] = (
                next((r.tolerance for r in chain if r.tolerance is not None), self._tolerance),
                next((r.limit for r in chain if r.limit is not None), None),
            )
        return found


def _rules(section: Any, key: str) -> dict[str, Rule]:
    entries = parse_section(section, key)
    for metric in entries:
        if metric not in METRICS:
            raise NearlineError(f"{key}.{metric} is no metric. {suggestion(metric, METRICS)}")
    return {
        metric: parse_options(Rule, entry, f"{key}.{metric}") for metric, entry in entries.items()
    }
