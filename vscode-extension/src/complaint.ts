/** The message that says why the server does not run. */

import { commands, type LogOutputChannel, ProgressLocation, window } from "vscode";
import { messageOf, PathError, SetupError } from "./programs";
import { SECTION } from "./settings";

const SETTING = `command:workbench.action.openSettings?${encodeURIComponent(JSON.stringify([`${SECTION}.path`]))}`;
const ACTIONS = { "Try Again": "shapelens.restart", "Show Log": "shapelens.showLog" };

/** A notification makes a link of `[text](command:name)`, and a workspace can choose the path that a message quotes. */
function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export class Complaint {
  private close: (() => void) | undefined;

  constructor(private readonly log: LogOutputChannel) {}

  show(error: unknown): void {
    const message = error instanceof SetupError ? error.message : `shapelens could not start: ${messageOf(error)}`;
    this.log.error(message);
    if (error instanceof PathError) {
      this.showUntilWithdrawn(
        `${withoutLinks(message)} [Open Settings](${SETTING}) · [Try Again](command:shapelens.restart)`,
      );
    } else {
      void window
        .showErrorMessage(withoutLinks(message), "Try Again", "Show Log")
        .then((choice) => choice && commands.executeCommand(ACTIONS[choice]));
    }
  }

  withdraw(): void {
    this.close?.();
  }

  /** The only notification that an extension can close is one of progress. */
  private showUntilWithdrawn(title: string): void {
    const withdrawn = new Promise<void>((resolve) => (this.close = resolve));
    void window.withProgress({ location: ProgressLocation.Notification, title, cancellable: true }, (progress) => {
      progress.report({ increment: 100 });
      return withdrawn;
    });
  }
}
