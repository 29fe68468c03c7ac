"""What a surveillance paper reports."""

__all__: list[str] = []
