"""The one list of a run's findings."""

from dataclasses import replace

from nearline.findings.linear import linear_findings
from nearline.findings.record import Finding, worst_first
from nearline.results.model import ModelResult

_OF_A_FEATURE = ("leak", "near_leak")
_OF_THE_TABLE = ("few_rows", "perfect_fit")  # though a model shows them


def gather_findings(
    about_data: list[Finding], results: dict[str, ModelResult], chosen: str, metric: str
) -> list[Finding]:
    """Worst first, and each thing once. `chosen` is the model that the verdict is about."""
    used = {name for result in results.values() for name in result.columns}
    findings = [one for one in about_data if one.kind not in _OF_A_FEATURE or one.column in used]
    said = {"perfect_fit"} if any(one.kind == "leak" for one in findings) else set()
    dependent = {one.column for one in findings if one.kind == "dependent_rows"}
    for name in sorted(results, key=lambda name: name != chosen):
        for finding in [*results[name].findings, *linear_findings(name, results[name].statistics)]:
            if finding.kind in said or (finding.column and finding.column in dependent):
                continue
            if finding.kind in _OF_THE_TABLE:
                said.add(finding.kind)
            if finding.kind == "few_rows" and (name != chosen or metric != "rmse"):
                finding = replace(finding, severity="caution")  # the verdict does not rest on it
            findings.append(replace(finding, model=name))
    return worst_first(findings)
