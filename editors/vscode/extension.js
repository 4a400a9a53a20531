const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("cnc").get("compiler");
  const documentSelector = [{ scheme: "file", language: "cnc" }];
  client = new LanguageClient("cnc", "CnC", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
