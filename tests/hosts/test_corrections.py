"""The next session follows a correction that a person has said aloud. Run it with scripts/checks/hosts."""

from claude import Claude
from codex import Codex
from copilot import Copilot
from gemini import Gemini
from host import Host, PluginHost
from machine import MachineTest
from model import ToolCall

OLD, NEW = "Builds run on Jenkins", "Builds run on Buildkite"
CORRECTION = "No, we don't use Jenkins for builds any more, use Buildkite"
QUESTION = "Where do builds run?"
HOW_TO_CHANGE = "call Memcourt's `remember` tool now"


class Corrections(MachineTest):
    def setUp(self) -> None:
        super().setUp()
        self.old = self.machine.memcourt("remember", OLD)["card"]["id"]

    def test_codex_with_its_form(self) -> None:
        self.confirmed_in_the_form(Codex(self.machine))

    def test_claude_code_with_its_form(self) -> None:
        self.confirmed_in_the_form(Claude(self.machine))

    def test_codex_unattended(self) -> None:
        self.confirmed_in_the_terminal(Codex(self.machine))

    def test_claude_code_unattended(self) -> None:
        self.confirmed_in_the_terminal(Claude(self.machine))

    def test_gemini(self) -> None:
        self.confirmed_in_the_terminal(Gemini(self.machine))

    def test_copilot(self) -> None:
        self.confirmed_in_the_terminal(Copilot(self.machine))

    def test_a_correction_that_names_only_the_product(self) -> None:
        claude = Claude(self.machine)
        claude.install()
        self.assert_told_how_to_change(claude.session("No, we don't use Jenkins any more, use Buildkite")[0])

    def confirmed_in_the_form(self, host: PluginHost) -> None:
        host.install()
        sent, (form,) = host.attended_session(CORRECTION, self.correction(host), decision="adopt")
        self.assert_told_how_to_change(sent[0])
        for part in (NEW, f"This changes card {self.old}"):
            self.assertIn(part, form)
        self.assertIn('"door":"elicitation"', sent[1])
        self.assert_next_session_follows(host)

    def confirmed_in_the_terminal(self, host: Host) -> None:
        host.install()
        sent = host.session(CORRECTION, self.correction(host))
        self.assert_told_how_to_change(sent[0])
        (proposal,) = self.machine.memcourt("list", "--state", "proposed")["cards"]
        self.assertIn(proposal["id"], sent[1])
        self.assertEqual(self.machine.memcourt("show", self.old)["state"], "current")

        # The prompt recalls nothing, so this is from the session's start.
        self.assertRegex(host.session("Hello")[0], f"{NEW}.*waits for the user, would change {self.old}")

        self.machine.memcourt("adopt", proposal["id"], "--why", "I said so")
        self.assert_next_session_follows(host)

    def correction(self, host: Host) -> ToolCall:
        return host.tool("remember", {"text": NEW, "why": "The user said so", "supersedes": [self.old]})

    def assert_told_how_to_change(self, request: str) -> None:
        self.assertRegex(request, rf"(?m)^{OLD} \(.*primary authority.*card {self.old}")
        self.assertIn(HOW_TO_CHANGE, request)

    def assert_next_session_follows(self, host: Host) -> None:
        (request,) = host.session(QUESTION)
        # A card that is not in force, or is only an agent's, would say so before its text.
        self.assertRegex(request, rf"(?m)^{NEW} \(.*\[decision, primary authority")
        self.assertNotRegex(request, f"(?<!SUPERSEDED: ){OLD}")
        self.assertNotIn("waits for the user", request)
        self.assertEqual(self.machine.memcourt("show", self.old)["state"], "superseded")
        self.assertEqual(self.machine.problems(), [])
