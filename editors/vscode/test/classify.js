// For tests/editors: prints each file with every character replaced by the letter of its kind of highlighting.
const { readFileSync } = require("node:fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const grammars = {
  "source.cnc": "../syntaxes/cnc.tmLanguage.json",
  "source.cpp": "tm-grammars/grammars/cpp.json",
  "source.cpp.embedded.macro": "tm-grammars/grammars/cpp-macro.json",
};

const kinds = [
  ["c", /^comment/],
  ["q", /^string/],
  ["k", /^keyword\.control\.cnc/],
  ["i", /\.item\.cnc$/],
  ["s", /\.step\.cnc$/],
  ["t", /\.tag\.cnc$/],
  ["C", /^keyword\.control.*\.cpp$/],
];

const letterOf = (scopes) => kinds.find(([, kind]) => scopes.some((scope) => kind.test(scope)))?.[0] ?? ".";

async function main() {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) => (scope in grammars ? require(grammars[scope]) : null),
  });
  const grammar = await registry.loadGrammar("source.cnc");
  for (const path of process.argv.slice(2)) {
    let state = textmate.INITIAL;
    for (const line of readFileSync(path, "utf8").trimEnd().split("\n")) {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      const letters = tokens.map(({ startIndex, endIndex, scopes }) => letterOf(scopes).repeat(endIndex - startIndex));
      process.stdout.write(`${letters.join("").slice(0, line.length)}\n`);
      state = ruleStack;
    }
  }
}

main();
