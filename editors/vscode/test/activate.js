// Activates the extension without VS Code, and prints the name of the server that it starts.
// The client needs the real editor, so a stand-in runs its command through the library beneath it.
const { spawn } = require("node:child_process");
const Module = require("node:module");
const { createMessageConnection } = require("vscode-jsonrpc/node");

class LanguageClient {
  constructor(id, name, { command, args }) {
    this.server = spawn(command, args);
    this.connection = createMessageConnection(this.server.stdout, this.server.stdin);
  }

  async start() {
    this.connection.listen();
    const { serverInfo } = await this.connection.sendRequest("initialize", { capabilities: {} });
    process.stdout.write(serverInfo.name);
  }

  stop() {
    this.server.stdin.end();
  }
}

const settings = { "cnc.compiler": process.env.CNCC };
const standIns = {
  vscode: { workspace: { getConfiguration: (section) => ({ get: (key) => settings[`${section}.${key}`] }) } },
  "vscode-languageclient/node": { LanguageClient },
};
const load = Module._load;
Module._load = (name, ...rest) => standIns[name] ?? load(name, ...rest);

const extension = require("../extension.js");
extension.activate().then(extension.deactivate);
