"""The JSON report as values. docs/reports.md describes the fields."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# The text goes into an exception or below a traceback. The values have the rest.
MOST_FINDINGS_SHOWN = 5


@dataclass(frozen=True)
class Package:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


@dataclass(frozen=True)
class Remedy:
    kind: str
    advice: str
    command: str | None = None

    def __str__(self) -> str:
        return _printable(f"{self.advice}: {self.command}" if self.command else self.advice)


@dataclass(frozen=True)
class Finding:
    severity: str
    cause: str
    confidence: str
    message: str
    object: str = ""
    package: Package | None = None
    modules: tuple[str, ...] = ()
    chain: tuple[str, ...] = ()
    missing: str | None = None
    symbols: tuple[str, ...] = ()
    loader_error: str | None = None
    evidence: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()
    baseline: bool = False

    def __str__(self) -> str:
        doubt = " (likely)" if self.confidence == "likely" else ""
        lines = [f"{self.severity}[{self.cause}]{doubt}: {self.message}"]
        lines += [f"  {sentence}" for sentence in self.evidence]
        lines += [f"  {' or' if number else 'fix'}: {remedy}" for number, remedy in enumerate(self.remedies)]
        return "\n".join(map(_printable, lines))


@dataclass(frozen=True)
class Target:
    path: str
    verdict: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Report:
    status: int
    """The program's exit status. Also 2 if it gave no report."""
    targets: tuple[Target, ...] = ()
    problems: tuple[str, ...] = ()
    """Why something was not examined."""
    original: str = ""
    """The message of the error that `explain` was asked about."""

    @property
    def ok(self) -> bool:
        """Whether everything was examined, and nothing was found that fails the run."""
        return self.status == 0 and not self.problems

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those of all targets, without repeats."""
        return tuple(dict.fromkeys(finding for target in self.targets for finding in target.findings))

    @property
    def errors(self) -> tuple[Finding, ...]:
        """Without those that the baseline has."""
        return self._new("error")

    @property
    def warnings(self) -> tuple[Finding, ...]:
        """Without those that the baseline has."""
        return self._new("warning")

    def _new(self, severity: str) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == severity and not finding.baseline)

    def _paragraphs(self) -> Iterator[str]:
        # One fault may be reached through several targets, each by a chain of its own.
        faults = list({(f.cause, f.message, f.object): f for f in self.errors or self.warnings}.values())
        yield from map(str, faults[:MOST_FINDINGS_SHOWN])
        if len(faults) > MOST_FINDINGS_SHOWN:
            yield f"and {len(faults) - MOST_FINDINGS_SHOWN} more"
        # An exception that is raised with this text must not say less than the one that it replaces.
        if not faults and self.original:
            yield self.original
        yield from (f"ldwhy: {_printable(problem)}" for problem in self.problems)

    def __str__(self) -> str:
        return "\n\n".join(self._paragraphs()) or ("no errors found" if self.ok else "")


def _printable(text: str) -> str:
    """JSON keeps the real characters of a name, and a terminal would obey them."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _read_finding(fields: dict[str, Any]) -> Finding:
    package = fields.get("package")
    return Finding(
        severity=fields["severity"],
        cause=fields["cause"],
        confidence=fields["confidence"],
        message=fields["message"],
        object=fields["object"],
        package=Package(package["name"], package["version"]) if package else None,
        modules=tuple(fields.get("modules", ())),
        chain=tuple(fields.get("chain", ())),
        missing=fields.get("missing"),
        symbols=tuple(symbol["name"] for symbol in fields["symbols"]),
        loader_error=fields.get("loader_error"),
        evidence=tuple(fields["evidence"]),
        remedies=tuple(Remedy(each["kind"], each["advice"], each.get("command")) for each in fields["remedies"]),
        baseline=fields.get("baseline", False),
    )


def read_report(fields: dict[str, Any], status: int) -> Report:
    targets = tuple(
        Target(target["path"], target["verdict"], tuple(map(_read_finding, target["findings"])))
        for target in fields["targets"]
    )
    return Report(status, targets, tuple(fields["problems"]))
