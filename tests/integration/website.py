"""What voxel-web answers."""

import json
import time


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    @property
    def json(self):
        return json.loads(self.body)


class Stream:
    """An open stream of server-sent events."""

    def __init__(self, connection):
        self.connection = connection
        self.response = connection.getresponse()
        self.last_id = None

    def next(self):
        """The next event as (name, data), or None at the end."""
        fields = {}
        while line := self.response.readline().decode():
            name, _, value = line.rstrip("\n").partition(": ")
            if name == "id":
                self.last_id = value
            if line == "\n" and "data" in fields:
                return fields.get("event", "message"), json.loads(fields["data"])
            fields[name] = value
        return None

    def until(self, event, **fields):
        """The events up to the first that has that name and those fields."""
        seen, deadline = [], time.monotonic() + self.connection.timeout
        while not (seen and seen[-1][0] == event and fields.items() <= seen[-1][1].items()):
            seen.append(self.next())
            assert seen[-1] and time.monotonic() < deadline, f"no {event} {fields} in {seen}"
        return seen

    def close(self):
        self.response.close()
        self.connection.close()
