"""Each way to install gives the module and the command, outside the checkout. Arguments are as for unittest."""

import os
import shutil
import sys
import unittest
from pathlib import Path
from unittest import mock

from support import BUILD, ROOT, Test

CALL = "import cncc; print(cncc.__file__, cncc.load('sequence/edit.cnc')(a='kitten', b='sitting')['distance'])"


class Installed(Test):
    FOLDER_PREFIX = "cncc-"  # pip cannot install into a folder with a $ in its name.

    def setUp(self) -> None:
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, CNCC_CACHE=str(self.folder / "cache")))
        os.environ.pop("PYTHONPATH", None)

    def assert_works(self, python: Path | str, prefix: Path) -> None:
        module, distance = self.command(python, "-c", CALL).split()
        self.assertEqual((Path(module).is_relative_to(prefix), distance), (True, "3"))
        self.assertEqual(self.command(prefix / "bin/cncc", "check", "linalg/dot.cnc"), "")
        self.assertIn("unknown command", self.command(prefix / "bin/cncc", "nothing", status=2))


class Deb(Installed):
    def test_it_has_the_module(self) -> None:
        self.command("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        self.command("dpkg-deb", "--extract", *self.folder.glob("*.deb"), "root")
        os.environ["PYTHONPATH"] = str(self.folder / "root/usr/lib/python3/dist-packages")
        self.assert_works(sys.executable, self.folder / "root/usr")


class Pip(Installed):
    # Objects are found in the compiler's cache only if the build lies where this one does, seen from its sources.
    BUILDING = ["--no-index", "--no-deps", "--no-build-isolation", f"--config-settings=build-dir={BUILD.name}"]

    def make_clone(self) -> Path:
        """Of the working tree, with what is not yet committed."""
        clone = self.folder / "clone"
        names = self.command("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for name in names.split("\0"):
            if (ROOT / name).is_file():
                (clone / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, clone / name)
        author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
        for words in (["init"], ["add", "."], [*author, "commit", "--message=All"]):
            self.command("git", "-C", clone, *words)
        return clone

    def install(self, name: str, what: object) -> Path:
        prefix = self.folder / name
        self.command(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", prefix)
        self.command(prefix / "bin/python", "-m", "pip", "install", *self.BUILDING, what)
        return prefix

    def test_from_a_checkout_a_git_url_and_a_wheel(self) -> None:
        clone = self.make_clone()
        prefixes = [self.install("checkout", clone), self.install("git", f"git+file://{clone}")]
        self.command(sys.executable, "-m", "pip", "wheel", *self.BUILDING, clone)
        shutil.rmtree(clone)
        prefixes.append(self.install("wheel", *self.folder.glob("cncc-*-py3-none-linux_*.whl")))
        for prefix in prefixes:
            with self.subTest(prefix.name):
                self.assert_works(prefix / "bin/python", prefix)


if __name__ == "__main__":
    unittest.main()
