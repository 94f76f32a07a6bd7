"""Where updates go."""

from abc import ABC, abstractmethod

from stetho.results import Update


class Sink(ABC):
    notice: str | None = None
    """A fault that the user should know of, for as long as it lasts."""
    label: str | None = None
    """A few words for the dashboard's heading."""
    failure: str | None = None
    """Why it could not do all of its job."""
    farewell: str | None = None
    """What to tell the user once it is closed."""

    @abstractmethod
    def write(self, update: Update) -> None:
        """Must return at once. Anything that can block belongs on a thread of the sink's own."""

    @abstractmethod
    def close(self) -> None: ...
