/** Connects the editor's commands and events to the server. */

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { Interpreter } from "./interpreter";
import { Server } from "./server";
import { SECTION, toggleHints } from "./settings";
import { Status } from "./status";

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("shapelens", { log: true });
  const status = new Status();
  const interpreter = new Interpreter(log);
  const server = (running = new Server(context, interpreter, status, log));

  context.subscriptions.push(
    log,
    status,
    interpreter,
    commands.registerCommand("shapelens.toggleHints", toggleHints),
    commands.registerCommand("shapelens.restart", () => server.restart()),
    commands.registerCommand("shapelens.showLog", () => {
      log.show(true);
    }),
    interpreter.onDidChange(() => server.sendSettings()),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(`${SECTION}.path`)) {
        await server.restart();
      } else if (change.affectsConfiguration(SECTION)) {
        await server.sendSettings();
      }
    }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
