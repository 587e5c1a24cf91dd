"""The one step that every request passes on its way to a model, whoever made it."""

from mihenk.providers.base import Image, Request
from mihenk.providers.pictures import fit_attached
from mihenk.secrets import mask

MARKER = r"\[masked(?: [A-Za-z ]{1,30})?\]"  # what stands in the place of a secret

_ABOUT_MASKS = (
    "Values that may be secret are shown to you as `[masked]` or `[masked <kind>]`, followed by "
    "blank lines if they take several. The file itself holds the real value, so a mask is no fault."
)
_ABOUT_EDITING = (
    " To edit around or across a mask, copy it as shown: the real value stays in its place. "
    "A mask cannot be put in another file."
)


def outgoing(request: Request) -> Request:
    """Its text masked and its pictures fitted. The results of tools are masked in `tools.py`."""
    system = mask(request.system)
    if request.workspace:
        system += f"\n\n{_ABOUT_MASKS}{_ABOUT_EDITING * request.workspace.writable}"
    images = tuple(Image(mask(name), data) for name, data in fit_attached(request.images))
    return request._replace(system=system, prompt=mask(request.prompt), images=images)
