"""What a person does with any host: sets it up, and runs one prompt in it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from machine import Machine
from model import FINAL_ANSWER, Json, ToolCall

REPOSITORY = Path(__file__).resolve().parents[2]


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


class Host(ABC):
    word: str
    # The program, within the pinned packages.
    pattern: str

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.packages = Path(os.environ["HOST_PACKAGES"])
        machine.put_on_path(next(self.packages.glob(self.pattern)))
        self.configure()

    def install(self) -> None:
        self.machine.memcourt("install", self.word)

    def session(self, prompt: str, *script: ToolCall | None) -> list[str]:
        """All the text that the model was sent, for each request in turn. `None` answers the user."""
        model = self.machine.model
        model.script, model.received = list(script), []
        printed = self.machine.run(*self.command(prompt))
        if FINAL_ANSWER not in printed or model.script:
            raise AssertionError(f"{self.word} stopped before {model.script}, and printed:\n{printed}")
        return self.sent()

    def sent(self) -> list[str]:
        return ["\n".join(strings(request)) for request in self.machine.model.received]

    @abstractmethod
    def configure(self) -> None: ...

    @abstractmethod
    def command(self, prompt: str) -> list[str]: ...

    @abstractmethod
    def write(self, name: str, line: str) -> ToolCall: ...

    @abstractmethod
    def shell(self, command: str) -> ToolCall: ...

    @abstractmethod
    def tool(self, name: str, arguments: Json) -> ToolCall: ...


class PluginHost(Host):
    """A host that takes the plugin, and can hand its forms to a program in place of a terminal."""

    plugin_verb: str

    def install_from_marketplace(self) -> None:
        self.machine.run(self.word, "plugin", "marketplace", "add", REPOSITORY)
        self.machine.run(self.word, "plugin", self.plugin_verb, "memcourt@memcourt")

    def attended_session(self, prompt: str, *script: ToolCall, decision: str) -> tuple[list[str], list[str]]:
        """What the model was sent, and the forms that a person was shown and answered with `decision`."""
        self.machine.model.script, self.machine.model.received = list(script), []
        forms = self.attend(prompt, {"action": "accept", "content": {"decision": decision}})
        return self.sent(), forms

    @abstractmethod
    def attend(self, prompt: str, answer: Json) -> list[str]:
        """Runs the prompt, gives `answer` to each form, and returns their messages."""
