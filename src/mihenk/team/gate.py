"""Hooks and the Action exist to close a gate, so they have one even where no setting names it."""

from mihenk.config.settings import Layer, Settings
from mihenk.review.policy import Policy

_DEFAULT = Layer("default", {"review.fail_on": "medium"})


def gated(policy: Policy) -> Policy:
    settings = policy.settings
    return policy._replace(
        settings=Settings(*settings.layers, _DEFAULT, warnings=settings.warnings)
    )
