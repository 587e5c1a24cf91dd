"""What goes wrong in a step because of the page, as against the rubric or the machine."""

from mihenk.errors import MihenkError


class PageFault(MihenkError):
    """It fails a scenario. In the login of a page that is otherwise sound, it ends the audit."""

    def __init__(self, what: str, where: str, reason: str) -> None:
        super().__init__(f"{where}: `{what}` failed: {reason}", "Try it in a browser by hand.")
        self.sentence = f"The step `{what}` ({where}) failed: {reason.rstrip('.')}."
