"""What the self-check found out about a kata."""

from dataclasses import dataclass, field


@dataclass
class Point:
    """One requirement, over all the cases that were tried for it."""

    name: str
    tried: int = 0
    objections: list[str] = field(default_factory=list)


@dataclass
class Proof:
    id: str
    points: list[Point]

    @property
    def holds(self) -> bool:
        return not any(point.objections for point in self.points)
