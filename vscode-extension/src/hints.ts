/** Fits the server's hints to VS Code. */

import { CancellationTokenSource, type InlayHint } from "vscode";
import type { Middleware } from "vscode-languageclient/node";

const NEVER_CANCELLED = new CancellationTokenSource().token;

/** VS Code follows a location by asking another server for the definition there, so a command opens it directly. */
function withDirectLinks(hint: InlayHint): InlayHint {
  for (const part of typeof hint.label === "string" ? [] : hint.label) {
    if (part.location) {
      const { uri, range } = part.location;
      part.command = { title: "Go to Definition", command: "vscode.open", arguments: [uri, { selection: range }] };
      part.location = undefined;
    }
  }
  return hint;
}

export const hintMiddleware: Middleware = {
  /** A request that a keystroke overtakes gives nothing, for which VS Code would wipe every hint until its next one. */
  async provideInlayHints(document, range, token, next) {
    for (;;) {
      const version = document.version;
      const hints = await next(document, range, token);
      if (document.version === version || token.isCancellationRequested) {
        return hints?.map(withDirectLinks);
      }
    }
  },

  /** VS Code asks once for each hint. If a move of the mouse cancelled that, the hint would never get its tooltips. */
  async resolveInlayHint(hint, _token, next) {
    const resolved = await next(hint, NEVER_CANCELLED);
    return resolved && withDirectLinks(resolved);
  },
};
