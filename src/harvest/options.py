"""What a user can ask of a run."""

from dataclasses import dataclass
from typing import Literal

from harvest.errors import HarvestError

SignerChoice = Literal["all", "left", "right"]


@dataclass(frozen=True)
class Options:
    """`signer` is remembered for each video: None leaves it as it was."""

    workers: int | None = None  # processes; by default one for each core
    paper: bool = False  # the paper's fixed settings
    retrack: bool = False
    signer: SignerChoice | None = None  # as seen in the picture
    fps: float | None = None  # of keypoints that state none, or a wrong one

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise HarvestError(f"workers must be at least 1, not {self.workers}")
        if self.fps is not None and not 1 <= self.fps <= 1000:
            raise HarvestError(f"fps must be between 1 and 1000, not {self.fps}")
