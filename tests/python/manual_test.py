"""Runs the Python in the manual. Arguments are as for unittest.

A page's `python` blocks make one script, and its `text` blocks are what that prints, where `...` stands for any text.
"""

import re
import sys
import unittest

from support import MPIRUN, ROOT, Test


class Manual(Test):
    def follow(self, page: str, *launcher: object) -> None:
        blocks = re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
        (self.folder / "script.py").write_text("".join(text for language, text in blocks if language == "python"))
        (self.folder / "examples").symlink_to(ROOT / "examples")
        printed = self.command(*launcher, sys.executable, "script.py")
        shown = "".join(text for language, text in blocks if language == "text")
        self.assertRegex(printed, "(?s)" + ".*".join(map(re.escape, shown.split("..."))))

    def test_readme(self) -> None:
        self.follow("README.md")

    def test_reference(self) -> None:
        self.follow("docs/python.md", *MPIRUN, 2)

    def test_tutorial(self) -> None:
        self.follow("docs/python-tutorial.md")
        self.assertTrue((self.folder / "ripples.png").read_bytes().startswith(b"\x89PNG"))


if __name__ == "__main__":
    unittest.main()
