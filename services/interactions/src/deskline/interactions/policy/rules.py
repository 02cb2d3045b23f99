"""Whether a call may run, must be asked about, or is forbidden."""

from fnmatch import fnmatchcase
from typing import get_args

from deskline.contracts.interactions import Policy, PolicyMode, ProposedCall, Verdict
from deskline.contracts.tools import Effect

DEFAULT = Policy("auto")
_STRICTEST_FIRST: tuple[PolicyMode, ...] = get_args(PolicyMode)


def is_looser(mode: PolicyMode, than: PolicyMode) -> bool:
    return _STRICTEST_FIRST.index(mode) > _STRICTEST_FIRST.index(than)


def in_force(own: Policy | None, template: Policy | None) -> Policy:
    """A company can tighten its template's policy, and cannot loosen it."""
    if own is None or template is None:
        return own or template or DEFAULT
    mode = template.mode if is_looser(own.mode, template.mode) else own.mode
    return Policy(mode, tuple(dict.fromkeys((*template.always_ask, *own.always_ask))))


def verdict(policy: Policy, call: ProposedCall, *, granted: bool) -> Verdict:
    changes = call.effect is not Effect.READ
    if changes and policy.mode == "readonly":
        return Verdict.FORBIDDEN
    listed = any(fnmatchcase(call.tool_name, glob) for glob in policy.always_ask)
    if call.questions or call.must_ask or listed:
        return Verdict.OPEN
    asks = {"supervised": changes, "auto": call.effect.is_external}.get(policy.mode, False)
    return Verdict.OPEN if asks and not granted else Verdict.ALLOWED
