from truncation.contract import Message


def truncate(messages: list[Message], budget: int, starts: tuple[str, ...] = ("user",)) -> list[Message]:
    """Drop the oldest turns until the rest fits."""
    system = [message for message in messages if message["role"] == "system"]
    newest = max((at for at, message in enumerate(messages) if message["role"] == "user"), default=len(messages))
    for at, message in enumerate(messages[:newest]):
        if message["role"] in starts and sum(len(each["text"]) for each in system + messages[at:]) <= budget:
            return system + messages[at:]
    return system + messages[newest:]
