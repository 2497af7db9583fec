"""What all panels have in common: they show a run at the cursor, and nothing else moves them."""

from PySide6.QtWidgets import QFrame

from workbench.ui.session import RunSession


class Panel(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.session: RunSession | None = None

    def set_session(self, session: RunSession | None) -> None:
        if self.session:
            self.session.changed.disconnect(self.refresh)
        self.session = session
        self.clear()
        if session:
            session.changed.connect(self.refresh)
        self.refresh()

    @property
    def covered(self) -> bool:
        """Behind another tab, or in a closed dock."""
        return not self.isVisible() and self.window().isVisible()

    def refresh(self) -> None:
        if self.session:
            self.present(self.session)

    def clear(self) -> None:
        """Forgets the run that was shown."""

    def present(self, session: RunSession) -> None:
        """Called for every change, so it must leave scroll, focus and selection where they are."""
        raise NotImplementedError


class PresentPanel(Panel):
    """Also shows something of the run's present, which moves on while the cursor rests in the past."""

    def set_session(self, session: RunSession | None) -> None:
        if self.session:
            self.session.advanced.disconnect(self._advanced)
        if session:
            session.advanced.connect(self._advanced)
        super().set_session(session)

    def _advanced(self) -> None:
        if self.session and not self.session.live:  # or `changed` has said it
            self.refresh()
