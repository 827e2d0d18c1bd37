"""A learning core that keeps dsh-learning-bundle 0.3.0's documented behaviour to the letter, weaknesses included."""

import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

KEYS = {"workspace": "workspaceId", "session": "sessionId"}


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class create_learning_store:
    def __init__(self, file_path):
        self.path = Path(file_path)

    def list(self):
        return json.loads(self.path.read_text())["items"] if self.path.exists() else []

    def save(self, items):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps({"schemaVersion": 1, "items": items}))

    def get(self, item_id):
        return next((item for item in self.list() if item["id"] == item_id), None)

    def record(self, item):
        scope, groups = item["scope"], item["trigger"]["keywordGroups"]
        identified = item["profileId"] and (scope["level"] == "profile" or scope.get(KEYS[scope["level"]]))
        if not (
            item["statement"].strip() and identified and groups and all(g and all(map(str.strip, g)) for g in groups)
        ):
            raise TypeError("invalid item")
        item = {"id": str(uuid.uuid4())} | item | {"lifecycle": "candidate", "createdAt": now()}
        self.save([*self.list(), item])
        return item

    def adopt(self, item_id):
        items = self.list()
        if item := next((item for item in items if item["id"] == item_id), None):
            item.update(lifecycle="active", adoptedAt=now())
            self.save(items)
        return item


def occurs(term, prompt):
    if not term or not term.isascii():
        return bool(term) and term.lower() in prompt.lower()
    before, after = (bool(re.match(r"\w", edge)) for edge in (term[0], term[-1]))
    return bool(re.search(r"(?<!\w)" * before + re.escape(term) + r"(?!\w)" * after, prompt, re.A | re.I))


def recall_learning(items, prompt, profile_id, workspace_id, session_id):
    prompt, caller = prompt or "", {"workspaceId": workspace_id, "sessionId": session_id}

    def qualifies(item):
        key, trigger = KEYS.get(item["scope"]["level"]), item["trigger"]
        if (
            item["lifecycle"] != "active"
            or item["profileId"] != profile_id
            or (key and item["scope"][key] != caller[key])
        ):
            return False
        if any(term and term.lower() in prompt.lower() for term in trigger.get("exclusions", [])):
            return False
        if not isinstance(overrides := trigger.get("overrideTerms", []), list):
            raise TypeError("overrideTerms.some is not a function")
        return not any(occurs(term, prompt) for term in overrides) and all(
            any(occurs(term, prompt) for term in group) for group in trigger["keywordGroups"]
        )

    return list(filter(qualifies, items))


def build_learning_message(recalled, lane):
    deliveries = [{"itemId": item["id"], "profileId": item["profileId"], "scope": item["scope"]} for item in recalled]
    source = {"kind": "dsh-learning-recall", "itemIds": [item["id"] for item in recalled], "deliveries": deliveries}
    content = [{"type": "text", "text": "\n".join(item["statement"] for item in recalled)}]
    return {
        "id": str(uuid.uuid4()),
        "role": "user",
        "content": content,
        "source": source | ({"lane": lane} if lane else {}),
    }


def reconstruct_learning_delivery(events):
    deliveries, lane = {}, None
    for event in events:
        source = (event.get("message") or event.get("data") or {}).get("source", {})
        if event.get("type", "user/message") == "user/message" and source.get("kind") == "dsh-learning-recall":
            lane = source.get("lane", lane)
            for delivery in source["deliveries"]:
                deliveries.setdefault(delivery["itemId"], delivery)
    listed = list(deliveries.values())
    return {
        "items": list(deliveries),
        "lane": lane,
        "scope": listed[0]["scope"] if len(listed) == 1 else None,
        "deliveries": listed,
    }
