"""The manual's commands run, print what it shows, and name only what exists."""

import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import pages
from reader import BINARY, Reader


class Manual(unittest.TestCase):
    def test_each_page_can_be_followed(self) -> None:
        followed = [(page, steps) for page in pages.PAGES if (steps := pages.steps(page))]
        self.assertLessEqual({"README.md", "guide-developer.md"}, {page.name for page, _ in followed})
        for page, steps in followed:
            with self.subTest(page.name), tempfile.TemporaryDirectory() as home:
                reader = Reader(Path(home), page)
                if not any("memcourt init" in step.command for step in steps):
                    reader.follow(pages.Step("memcourt init && memcourt import docs/adr"))
                # This test is itself part of that command.
                for step in (step for step in steps if not step.command.startswith("scripts/verify")):
                    reader.follow(step)

    def test_every_command_and_flag_that_is_named_exists(self) -> None:
        named = {arguments for page in pages.PAGES for arguments in pages.mentions(page)}
        self.assertGreater(len(named), 50)
        for arguments in sorted(named):
            # What stands before `--help` is checked, and nothing is run.
            command = [str(BINARY), *shlex.split(arguments.removesuffix("…")), "--help"]
            done = subprocess.run(command, text=True, capture_output=True, check=False)
            with self.subTest(arguments):
                self.assertIsNone(re.search("unexpected argument|unrecognized subcommand", done.stderr), done.stderr)

    def test_every_link_leads_somewhere(self) -> None:
        for page in pages.PAGES:
            for link in pages.links(page):
                name, _, anchor = link.partition("#")
                target = page.parent / name if name else page
                with self.subTest(f"{page.name}: {link}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in pages.anchors(target))

    def test_the_readme_lists_every_page(self) -> None:
        listed = {link.partition("#")[0] for link in pages.links(pages.PAGES[0])}
        self.assertEqual({page.relative_to(pages.ROOT).as_posix() for page in pages.PAGES[1:]} - listed, set())
