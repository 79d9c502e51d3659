/** The status bar item: how many of the current file's shapes are known, or why the server is not running. */

import { Disposable, StatusBarAlignment, ThemeColor, Uri, window, workspace } from "vscode";
import { hintsEnabled } from "./settings";

export interface ShapeCount {
  uri: string;
  known: number;
  total: number;
  /** Where imports are read from. An older server does not say. */
  environment?: string;
  /** Where the file's program lost its data or its model, and how to supply the shape. */
  blind?: string | null;
}

type Phase = "starting" | "running" | "stopped";

export class Status implements Disposable {
  private phase: Phase = "starting";
  private readonly counts = new Map<string, ShapeCount>();
  private readonly item = window.createStatusBarItem("status", StatusBarAlignment.Right, 101);
  private readonly subscriptions: { dispose(): void }[] = [this.item];

  constructor() {
    this.item.name = "shapelens";
    const forget = ({ uri }: { uri: Uri }) => this.counts.delete(uri.toString());
    this.subscriptions.push(
      window.onDidChangeActiveTextEditor(this.render),
      window.onDidChangeActiveNotebookEditor(this.render),
      workspace.onDidChangeConfiguration(this.render),
      workspace.onDidOpenTextDocument(this.render),
      workspace.onDidCloseTextDocument(forget),
      workspace.onDidCloseNotebookDocument(forget),
    );
  }

  enter(phase: Phase): void {
    this.phase = phase;
    if (phase !== "running") {
      this.counts.clear();
    }
    this.render();
  }

  count(count: ShapeCount): void {
    this.counts.set(Uri.parse(count.uri).toString(), count);
    this.render();
  }

  private readonly render = (): void => {
    const document = window.activeTextEditor?.document;
    const file = window.activeNotebookEditor?.notebook ?? (document?.languageId === "python" ? document : undefined);
    const look = file && this.look(this.counts.get(file.uri.toString()));
    if (!look) {
      this.item.hide();
      return;
    }
    Object.assign(this.item, look);
    this.item.backgroundColor =
      this.phase === "stopped" ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.show();
  };

  /** Nothing for a file without tensors, which is most Python. */
  private look(count: ShapeCount | undefined): { text: string; tooltip: string; command: string } | undefined {
    if (this.phase !== "running") {
      const [icon, state] = this.phase === "starting" ? ["loading~spin", "starting"] : ["warning", "not running"];
      const tooltip = `shapelens is ${state}. Click to see its log.`;
      return { text: `$(${icon}) shapelens`, tooltip, command: "shapelens.showLog" };
    }
    if (!count?.total) {
      return undefined;
    }
    const [icon, action] = hintsEnabled() ? ["eye", "hide"] : ["eye-closed", "show"];
    return {
      text: `$(${icon}) ${count.known}/${count.total} shapes${count.blind ? " $(question)" : ""}`,
      tooltip: [
        `shapelens knows ${count.known} of this file's ${count.total} shapes in full. Click to ${action} the hints.`,
        ...(count.blind ? [`${count.blind}.`] : []),
        ...(count.environment ? [`Imports are read from ${count.environment}.`] : []),
      ].join("\n"),
      command: "shapelens.toggleHints",
    };
  }

  dispose(): void {
    Disposable.from(...this.subscriptions).dispose();
  }
}
