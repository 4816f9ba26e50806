"""What a checkup says."""

from pydantic import Field

from cardref.shapes import Shape


class Finding(Shape):
    topic: str
    text: str
    cure: str | None = Field(default=None, description="What to do. Null when all is well.")
    # Parts of the text and the cure that name someone's files, folders or cameras.
    private: tuple[str, ...] = Field(default=(), exclude=True)

    def line(self) -> str:
        return f"{'!!' if self.cure else 'ok'}  {self.text} {self.cure or ''}".rstrip()

    def anonymous(self) -> "Finding":
        text, cure = self.text, self.cure
        for part in filter(None, self.private):
            text, cure = text.replace(part, "…"), cure and cure.replace(part, "…")
        return Finding(topic=self.topic, text=text, cure=cure)


def finding(topic: str, text: str, is_well: object, cure: str, *private: str) -> Finding:
    return Finding(topic=topic, text=text, cure=None if is_well else cure, private=private)
