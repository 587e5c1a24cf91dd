"""Proofs as JSON."""

from mihenk.output.json import document
from mihenk.prove.describe import stress_fields
from mihenk.prove.model import Report, Result


def render(report: Report) -> str:
    unchecked = [
        {"test": test, "message": error.message, "hint": error.hint}
        for test, error in report.unchecked
    ]
    results = list(map(_result, report.results))
    return document(
        {
            "results": results,
            "unchecked": unchecked,
            "left_out": report.left_out,
            "history": [past._asdict() for past in report.history],
            "whole_runs": report.whole_runs,
        }
    )


def _result(result: Result) -> dict[str, object]:
    reproduction = result.reproduction
    return {
        "test": result.test.id,
        "outcome": result.outcome,
        "runs": len(result.runs),
        "failures": len(result.failures),
        "stress": result.cause and stress_fields(result.cause),
        "polluters": result.cause.polluters if result.cause else [],
        "reproduce": reproduction and reproduction.command,
        "plain_command": reproduction and reproduction.plain,
        "reproduced": reproduction
        and {"runs": reproduction.runs, "failures": reproduction.failures},
        "output": result.failures[0].output if result.failures else None,
        "ruled_out": round(result.ruled_out, 4) if result.outcome == "stable" else None,
        "seeds": [run.conditions.seed for run in result.runs],
        "not_covered": result.not_covered,
    }
