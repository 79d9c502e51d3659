/** Follows the interpreter that is chosen in the Python extension, where that extension is installed. */

import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PVSC_EXTENSION_ID, type PythonExtension } from "@vscode/python-extension";
import { Disposable, EventEmitter, extensions, type LogOutputChannel, window, workspace } from "vscode";
import { messageOf } from "./programs";

const PATIENCE_MS = 5000;

export class Interpreter implements Disposable {
  path: string | undefined;

  private api: PythonExtension | undefined;
  private folder = workspace.workspaceFolders?.[0];
  private readonly changed = new EventEmitter<void>();
  private readonly subscriptions: { dispose(): void }[] = [this.changed];
  readonly onDidChange = this.changed.event;

  constructor(private readonly log: LogOutputChannel) {
    this.subscriptions.push(
      extensions.onDidChange(() => this.connect()),
      window.onDidChangeActiveTextEditor(this.update),
    );
  }

  /** Waits a little for the Python extension. If it is slower, `onDidChange` brings its answer. */
  async ready(): Promise<void> {
    await Promise.race([this.connect(), sleep(PATIENCE_MS)]);
  }

  private async connect(): Promise<void> {
    // Starting the Python extension runs interpreters, among them the workspace's own.
    const python = workspace.isTrusted ? extensions.getExtension<PythonExtension>(PVSC_EXTENSION_ID) : undefined;
    try {
      const api = await python?.activate();
      if (api && !this.api) {
        this.subscriptions.push(api.environments.onDidChangeActiveEnvironmentPath(this.update));
        this.api = api;
        this.update();
      }
    } catch (error) {
      this.log.warn(`The Python extension did not give its interpreter: ${messageOf(error)}`);
    }
  }

  /** Each workspace folder has its own choice, and that of the last Python file in focus counts. */
  private readonly update = (): void => {
    const document = window.activeTextEditor?.document;
    if (document?.languageId === "python") {
      this.folder = workspace.getWorkspaceFolder(document.uri) ?? this.folder;
    }
    const active = this.api?.environments.getActiveEnvironmentPath(this.folder).path;
    const chosen = active && path.isAbsolute(active) ? active : undefined; // With no choice, it answers "python".
    if (chosen !== this.path) {
      this.path = chosen;
      this.changed.fire();
    }
  };

  dispose(): void {
    Disposable.from(...this.subscriptions).dispose();
  }
}
