/** The user's settings, as the extension and the server need them. */

import { homedir } from "node:os";
import * as path from "node:path";
import { ConfigurationTarget, workspace } from "vscode";
import { workspaceFolders } from "./programs";

export const SECTION = "shapelens";

/** A setting that holds a path, made absolute. A bare name is left alone. */
function pathSetting(key: string): string {
  const value = workspace.getConfiguration(SECTION).get(key);
  const root = workspaceFolders()[0] ?? homedir();
  const expanded = (typeof value === "string" ? value.trim() : "")
    .replace(/^(~(?=[/\\])|\$\{userHome\})/, () => homedir())
    .replace(/^\$\{workspaceFolder\}/, () => root);
  return expanded === path.basename(expanded) ? expanded : path.resolve(root, expanded);
}

export function configuredServer(): string {
  return pathSetting("path");
}

export function serverSettings(interpreter: string | undefined): { hints: unknown; python: string } {
  return {
    hints: workspace.getConfiguration(SECTION).get("hints"),
    python: pathSetting("python") || (interpreter ?? ""),
  };
}

export function hintsEnabled(): boolean {
  return workspace.getConfiguration(SECTION).get("hints.enabled") !== false;
}

/** Writes where the setting is decided, or a workspace's value would hide the change. */
export async function toggleHints(): Promise<void> {
  const settings = workspace.getConfiguration(SECTION);
  const inWorkspace = settings.inspect("hints.enabled")?.workspaceValue !== undefined;
  const target = inWorkspace ? ConfigurationTarget.Workspace : ConfigurationTarget.Global;
  await settings.update("hints.enabled", !hintsEnabled(), target);
}
