"""Checks the manual against the product. Arguments are as for unittest.

In a page that is followed, a `cnc` block that starts with `// NAME.cnc` is saved under that name, and one that starts
with `// Add to NAME.cnc` is appended. An `sh` block must succeed. A `console` block must print what it shows, where
`...` stands for any text.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILER = Path(os.environ.get("CNCC", ROOT / "build/bin/cncc"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl_tcp_if_include": "lo",
}
END_OF_STEP = "\x1e"


def blocks(page: Path) -> Iterator[tuple[str, str]]:
    """Each block's language and text."""
    for block in re.finditer(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S):
        yield block[1], block[2]


def file_of(sample: str) -> str | None:
    named = re.match(r"// (?:Add to )?(\w+\.cnc)", sample)
    return named[1] if named else None


def steps(page: Path) -> Iterator[tuple[str, str]]:
    """Shell commands, each with what it must print."""
    for language, text in blocks(page):
        if language == "cnc" and (name := file_of(text)):
            yield f"printf %s {shlex.quote(text)} {'>>' if text.startswith('// Add') else '>'} {name}", ""
        elif language == "sh":
            yield from ((command, "...") for command in text.replace("\\\n", "").splitlines())
        elif language == "console":
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)


def run(command: list[str], folder: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


class Links(unittest.TestCase):
    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=target, anchor=anchor):
                    path = page.parent / target if target else page
                    self.assertTrue(path.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings])


class Samples(unittest.TestCase):
    def test_samples_compile(self) -> None:
        """Those with a name are built when their page is followed."""
        samples = [(page, text) for page in PAGES for kind, text in blocks(page) if kind == "cnc" and not file_of(text)]
        self.assertGreater(len(samples), 5)
        for page, sample in samples:
            with self.subTest(page=page.name, sample=sample), tempfile.TemporaryDirectory() as folder:
                (Path(folder) / "sample.cnc").write_text(sample)
                build = [str(COMPILER), "build", "sample.cnc", "-I", str(ROOT / "examples"), "-o", "sample"]
                done = run(["env", "CXXFLAGS=-O0", *build], folder)
                self.assertEqual((done.returncode, done.stdout), (0, ""))


class Followed(unittest.TestCase):
    def follow(self, page: str, preparation: str = "") -> None:
        """Works in a stand-in for a fresh clone, whose `bootstrap` finds cncc already built."""
        clone = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("README.md", "docs", "examples"):
            (clone / name).symlink_to(ROOT / name)
        (clone / "build").symlink_to(COMPILER.parents[1])
        (clone / "bootstrap").write_text('#!/bin/sh\n[ $# = 0 ] || exec build/bin/cncc "$@"\n')
        (clone / "bootstrap").chmod(0o755)

        all_steps = list(steps(ROOT / page))
        self.assertGreater(len(all_steps), 3)
        script = "".join(f'{command}\nprintf "{END_OF_STEP}$?{END_OF_STEP}"\n' for command, _ in all_steps)
        results = run(["bash", "-c", f"{preparation}\n{script}"], clone).stdout.split(END_OF_STEP)
        for (command, shown), printed, status in zip(all_steps, results[:-1:2], results[1::2], strict=True):
            with self.subTest(command):
                self.assertEqual(status != "0", "error:" in shown, printed)
                pattern = ".*".join(re.escape(part) for part in re.split(r"(?m)^\.\.\.\n|\.\.\.", shown))
                self.assertTrue(re.fullmatch(pattern, printed, re.S), f"it printed:\n{printed}")

    def test_readme(self) -> None:
        self.follow("README.md")

    def test_tutorial(self) -> None:
        self.follow("docs/tutorial.md")

    def test_recipes(self) -> None:
        self.follow("docs/recipes.md", "PATH=$PWD/build/bin:$PATH")

    @unittest.skipUnless(shutil.which("gdb"), "this needs gdb")
    def test_debugging(self) -> None:
        self.follow("docs/debugging.md", "PATH=$PWD/build/bin:$PATH")

    def test_long_runs(self) -> None:
        self.follow("docs/long-runs.md", "PATH=$PWD/build/bin:$PATH")

    def test_walk_through(self) -> None:
        self.follow("docs/walk-through.md", "PATH=$PWD/build/bin:$PATH")


class Slurm(unittest.TestCase):
    def test_the_job_requeues_itself_until_it_is_done(self) -> None:
        samples = list(blocks(ROOT / "docs/long-runs.md"))
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        files = {
            "rod.cnc": next(text for _, text in samples if file_of(text)),
            "job": next(text for language, text in samples if language == "slurm"),
            # The time is up for the first job as soon as it has begun.
            "srun": "#!/bin/sh\nshift 2\n"
            """exec env --block-signal=USR2 sh -c '[ -e queue ] || kill -USR2 $$; exec "$@"' sh "$@"\n""",
            "scontrol": '#!/bin/sh\necho "$@" >>queue\nexec ./job\n',
        }
        for name, text in files.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)
        run([str(COMPILER), "build", "rod.cnc", "-o", "rod"], folder)
        run(["./rod", "--out", "movie=whole.npy", "--out", "hottest=none"], folder)
        done = run(["env", f"PATH={folder}:{os.environ['PATH']}", "SLURM_JOB_ID=7", "./job"], folder)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertIn("going on at t = ", done.stdout)
        self.assertEqual((folder / "queue").read_text(), "requeue 7\n")
        self.assertEqual((folder / "movie.npy").read_bytes(), (folder / "whole.npy").read_bytes())
        self.assertFalse((folder / "saved-7").exists())


if __name__ == "__main__":
    unittest.main()
