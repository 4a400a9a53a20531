"""The same checks for every editor. Arguments are as for unittest: name a class to test one editor."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from engines import HERE, ROOT, Emacs, Engine, Vim, VsCode, run

SAMPLE = HERE / "sample.cnc"
COMPILER = os.environ.get("CNCC", str(ROOT / "build/bin/cncc"))
GRAPHS = sorted(path for folder in ("examples", "stdlib", "tests/graphs") for path in (ROOT / folder).rglob("*.cnc"))
KEYWORD, ITEM, STEP, TAG, COMMENT, STRING, CPP_KEYWORD = "k", "i", "s", "t", "c", "q", "C"


class Highlighted:
    def __init__(self, text: str, letters: str) -> None:
        self.text, self.letters = text, letters

    def words(self, kind: str) -> list[str]:
        return " ".join(self.text[run.start() : run.end()] for run in re.finditer(f"{kind}+", self.letters)).split()


def highlighted(engine: Engine, paths: list[Path]) -> list[Highlighted]:
    letters = engine.classify(paths)
    files = []
    for path in paths:
        text = path.read_text()
        files.append(Highlighted(text, letters[: len(text)]))
        letters = letters[len(text) :]
    return files


def without_comments_and_code(text: str) -> str:
    text, replaced = re.sub("//.*", "", text), 1
    while replaced:
        text, replaced = re.subn("{[^{}]*}", "", text)
    return text


class Checks:
    """Nested, so that unittest runs only the classes below."""

    class Highlighting(unittest.TestCase):
        engine: Engine
        sample: Highlighted
        graphs: list[Highlighted]

        @classmethod
        def setUpClass(cls) -> None:
            if not cls.engine.installed():
                raise unittest.SkipTest("the editor's engine is not installed")
            cls.sample, *cls.graphs = highlighted(cls.engine, [SAMPLE, *GRAPHS])

        def test_keywords_are_those_of_the_grammar(self) -> None:
            lexer = (ROOT / "grammar/CnCLexer.g4").read_text()
            self.assertEqual(set(self.sample.words(KEYWORD)), set(re.findall(r"^[A-Z_]+ *: '([a-z]+)'", lexer, re.M)))

        def test_unreserved_words_are_also_names(self) -> None:
            items = "from tile plain type plain tile type plain plain from tile from from from plain tile"
            self.assertEqual(self.sample.words(ITEM), items.split())
            self.assertEqual(self.sample.words(STEP), [*4 * ["block"], "each", "other.step", "block"])
            self.assertEqual(self.sample.words(TAG), ["place", "place"])
            once = dict.fromkeys(["size", "block", "max", "stop", "wrap", "mirror", "type"], 1)
            for word, times in (once | {"from": 2, "env": 2, "param": 2, "let": 2, "use": 2, "by": 2}).items():
                self.assertEqual(self.sample.words(KEYWORD).count(word), times, word)

        def test_bodies_are_cpp(self) -> None:
            self.assertLessEqual({"return", "for", "while"}, set(self.sample.words(CPP_KEYWORD)))

        def test_comments_and_strings(self) -> None:
            self.assertEqual(" ".join(self.sample.words(COMMENT)[-10:]), "// } /* A comment { of two lines. */")
            self.assertLessEqual({'"m"', '"other.cnc"'}, set(self.sample.words(STRING)))

        def test_every_collection_of_every_graph(self) -> None:
            self.assertGreater(len(self.graphs), 20)
            for path, graph in zip(GRAPHS, self.graphs, strict=True):
                with self.subTest(path.name):
                    outline = without_comments_and_code(graph.text)
                    self.assertEqual(graph.words(ITEM), re.findall(r"\[(?:\w+ (?:@ )?)?(\w+)(?: :|\])", outline))
                    self.assertEqual(graph.words(STEP), re.findall(r"\((\w+)(?: :|\))", outline))
                    self.assertEqual(graph.words(TAG), re.findall(r"^<(\w+)", outline, re.M))

    class Indentation(Highlighting):
        engine: Vim | Emacs

        def test_indentation_is_restored(self) -> None:
            for path in (SAMPLE, ROOT / "examples/seismic.cnc", ROOT / "examples/fasta.cnc"):
                with self.subTest(path.name), tempfile.TemporaryDirectory() as folder:
                    flat = Path(folder) / path.name
                    flat.write_text(re.sub("(?m)^ +", "", path.read_text()))
                    self.assertEqual(self.engine.indent(flat), path.read_text())


class InVsCode(Checks.Highlighting):
    engine = VsCode()

    def test_the_extension_starts_the_language_server(self) -> None:
        self.assertEqual(run("node", VsCode.folder / "test/activate.js", CNCC=COMPILER), "cncc")


class InVim(Checks.Indentation):
    engine = Vim("vim")


class InNeovim(Checks.Indentation):
    engine = Vim("nvim")

    def test_a_session_with_the_language_server(self) -> None:
        with tempfile.TemporaryDirectory(prefix="l'été 100% ") as folder:
            graph = Path(shutil.copy(HERE / "rod.cnc", folder))
            self.assertEqual(self.engine.result_of("luafile $TESTS/session.lua", [graph], COMPILER), "passed\n")


class InEmacs(Checks.Indentation):
    engine = Emacs()

    def test_eglot_starts_the_language_server(self) -> None:
        packages = ["emacs", "--batch", "-f", "package-initialize"]
        if run(*packages, "--eval", '(princ (locate-library "eglot"))') == "nil":
            self.skipTest("Eglot is not installed")
        faulted = run(*packages, "-l", Emacs.mode, HERE / "rod.cnc", "-l", HERE / "session.el", CNCC=COMPILER)
        self.assertEqual(faulted, "[west @ u : t-1, i-1]")

    def test_the_mode_compiles_without_warnings(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            strict = "(setq byte-compile-error-on-warn t)"
            run("emacs", "-Q", "--batch", "--eval", strict, "-f", "batch-byte-compile", shutil.copy(Emacs.mode, folder))


if __name__ == "__main__":
    unittest.main()
