"""What a checkup says."""

from pydantic import Field

from cardref.shapes import Shape


class Finding(Shape):
    topic: str
    text: str
    cure: str | None = Field(default=None, description="What to do. Null when all is well.")

    def line(self) -> str:
        return f"{'!!' if self.cure else 'ok'}  {self.text} {self.cure or ''}".rstrip()


def finding(topic: str, text: str, is_well: object, cure: str) -> Finding:
    return Finding(topic=topic, text=text, cure=None if is_well else cure)
