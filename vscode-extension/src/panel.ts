/** The panel with the diagram of a document's models. The server writes the page, and what it draws. */

import { Disposable, Range, Uri, ViewColumn, type WebviewPanel, window, workspace } from "vscode";
import type { Location } from "vscode-languageclient/node";
import { messageOf } from "./programs";
import type { Server } from "./server";

export class Panel implements Disposable {
  private panel: WebviewPanel | undefined;
  /** The document that it follows, and the column where that is. */
  private subject: { uri: string; column: ViewColumn } | undefined;
  private requests = 0;
  private readonly subscription: Disposable;

  constructor(private readonly server: Server) {
    this.subscription = server.onDidReport(async (uri) => {
      if (this.subject && fileOf(uri) === fileOf(this.subject.uri)) {
        await this.update();
      }
    });
  }

  async show(uri: string): Promise<void> {
    this.subject = { uri, column: window.activeTextEditor?.viewColumn ?? ViewColumn.One };
    const title = `Summary of ${Uri.parse(uri).path.replace(/.*\//, "")}`;
    const page = await this.server.ask<string>("shapelens/page", {});
    if (this.panel) {
      this.panel.title = title;
      this.panel.reveal(undefined, true);
      await this.update();
      return;
    }
    const where = { viewColumn: ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
    this.panel = window.createWebviewPanel("shapelens.summary", title, where, options);
    this.panel.onDidDispose(() => (this.panel = this.subject = undefined));
    // The page's first message says that it has loaded.
    this.panel.webview.onDidReceiveMessage(({ location }: { location?: Location }) =>
      location ? this.reveal(location) : this.update(),
    );
    this.panel.webview.html = page;
  }

  private async update(): Promise<void> {
    const request = ++this.requests;
    const summary = await this.server
      .ask<object | null>("shapelens/summary", { uri: this.subject?.uri, depth: 2 })
      .catch((error: unknown) => ({ calls: [], remarks: [messageOf(error)] }));
    if (summary && request === this.requests) {
      await this.panel?.webview.postMessage(summary);
    }
  }

  private async reveal({ uri, range: { start, end } }: Location): Promise<void> {
    const document = await workspace.openTextDocument(Uri.parse(uri));
    const selection = new Range(start.line, start.character, end.line, end.character);
    await window.showTextDocument(document, { viewColumn: this.subject?.column, selection, preserveFocus: true });
  }

  dispose(): void {
    this.subscription.dispose();
    this.panel?.dispose();
  }
}

/** A cell has the path of its notebook. */
function fileOf(uri: string): string {
  return Uri.parse(uri).path;
}
