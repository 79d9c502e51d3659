const { LanguageClient } = require("vscode-languageclient/node");

exports.activate = () =>
  new LanguageClient("ruff", { command: "ruff", args: ["server"] }, { documentSelector: ["python"] }).start();
