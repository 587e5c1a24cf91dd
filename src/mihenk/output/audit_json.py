"""An audit as JSON. Within a schema, fields are only ever added."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from mihenk.audit.results import Audit, Base, GateResult, ItemResult, Reading
from mihenk.output.json import document
from mihenk.providers.usage import Usage


def render(audit: Audit, report: Path, base: Base | None = None) -> str:
    result = {**fields(audit), "report": str(report), "meta": meta(audit)}
    if base:
        for item, change in zip(result["items"], base.changes(audit).values(), strict=True):
            item["change"] = change
        for shown, gate in zip(result["gates"], audit.gates, strict=True):
            shown["change"] = base.gate_change(gate)
        result["base"] = {
            "revision": base.revision,
            "commit": base.commit,
            "error": base.error,
            **fields(base.audit),
            "meta": meta(base.audit),
        }
    return document(result)


def fields(audit: Audit) -> dict[str, Any]:
    return {
        "verdict": audit.verdict,
        "items": [_item(item) for item in audit.items],
        "gates": [_gate(gate) for gate in audit.gates],
    }


def meta(audit: Audit) -> dict[str, Any]:
    grading = audit.grading
    tokens = (grading.usage if grading else Usage())._asdict()
    failure = audit.failure
    return {
        "complete": audit.complete,
        "provider": grading.provider if grading else "",
        "model": grading.model if grading else "",
        "cost_usd": tokens.pop("cost_usd"),
        "usage": tokens,
        "denied": grading.denied if grading else (),
        **({"error": {"message": failure.message, "hint": failure.hint}} if failure else {}),
    }


def _item(item: ItemResult) -> dict[str, Any]:
    return {
        "id": item.id,
        "text": item.text,
        "status": item.status,
        "source": item.source,
        "reason": item.reason,
        "evidence": item.evidence,
        "checks": [_check(reading) for reading in item.readings],
    }


def _check(reading: Reading) -> dict[str, Any]:
    return {
        "check": reading.check,
        "scenario": reading.scenario,
        "outcome": reading.outcome,
        "reason": reading.reason,
        "figure": reading.figure and asdict(reading.figure),
        "output": reading.output,
    }


def _gate(gate: GateResult) -> dict[str, Any]:
    return {
        "command": gate.command,
        "status": gate.status,
        "reason": gate.reason,
        "output": gate.output,
    }
