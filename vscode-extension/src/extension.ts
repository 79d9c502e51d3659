/** Connects the editor's commands and events to the server. */

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { Interpreter } from "./interpreter";
import { Panel } from "./panel";
import { chooseScenario } from "./scenarios";
import { Server } from "./server";
import { SECTION, switchSizes, toggleHints } from "./settings";
import { Status } from "./status";

let running: Server | undefined;

/** A lens names its document. Any other command is about the one in front. */
function documentOf(given: unknown): string {
  const active = window.activeNotebookEditor?.notebook ?? window.activeTextEditor?.document;
  const uri = typeof given === "string" ? given : active?.uri.toString();
  if (!uri) {
    throw new Error("open a Python file or a notebook first");
  }
  return uri;
}

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("shapelens", { log: true });
  const status = new Status();
  const interpreter = new Interpreter(log);
  const server = (running = new Server(context, interpreter, status, log));
  const panel = new Panel(server);

  context.subscriptions.push(
    log,
    status,
    interpreter,
    panel,
    commands.registerCommand("shapelens.showSummary", (uri: unknown) => panel.show(documentOf(uri))),
    commands.registerCommand("shapelens.chooseScenario", (uri: unknown, model?: string) =>
      chooseScenario(server, documentOf(uri), model),
    ),
    commands.registerCommand("shapelens.switchSizes", switchSizes),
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
