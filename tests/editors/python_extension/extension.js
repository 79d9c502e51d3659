const { workspace } = require("vscode");

const SETTING = "python.defaultInterpreterPath";

exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ path: workspace.getConfiguration().get(SETTING) || "python" }),
    onDidChangeActiveEnvironmentPath: (listener) =>
      workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SETTING) && listener()),
  },
});
