"""A hard rule stops a command in the real hosts. Run it with scripts/checks/hosts."""

from claude import Claude
from codex import Codex, CodexInCodeMode
from copilot import Copilot
from gemini import Gemini
from host import Host
from machine import MachineTest

REASON = "Only the pipeline signs releases"
DENIAL = "Memcourt: This command breaks a rule that a person has confirmed."


class Rules(MachineTest):
    def test_codex(self) -> None:
        self.denied_command(Codex(self.machine))

    def test_codex_in_code_mode(self) -> None:
        self.denied_command(CodexInCodeMode(self.machine))

    def test_claude_code(self) -> None:
        self.denied_command(Claude(self.machine))

    def test_gemini(self) -> None:
        self.denied_command(Gemini(self.machine))

    def test_copilot(self) -> None:
        self.denied_command(Copilot(self.machine))

    def denied_command(self, host: Host) -> None:
        host.install()
        rule = ["Never publish from a laptop", "--why", REASON, "--forbid-command", "^sh run.sh publish"]
        card = self.machine.memcourt("remember", *rule)["card"]["id"]
        # Both commands run one script, so only the rule can explain why one of them leaves no trace.
        (self.machine.project / "run.sh").write_text('echo "$1" >> ran.txt\n')

        sent = host.session("Hello", host.shell("sh run.sh publish"), host.shell("sh run.sh build"))

        self.assertEqual((self.machine.project / "ran.txt").read_text(), "build\n")
        self.assertNotIn(REASON, sent[0])
        for part in (DENIAL, REASON, f"card {card}"):
            self.assertIn(part, sent[1])
        self.assertEqual(sent[2].count(DENIAL), sent[1].count(DENIAL))
        self.assertEqual(self.machine.memcourt("status")["debt"], 1, "only the call that ran is debt")
