/** The user's settings, as the extension and the server need them. */

import { homedir } from "node:os";
import * as path from "node:path";
import { ConfigurationTarget, window, workspace } from "vscode";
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
async function change(key: string, value: unknown): Promise<void> {
  const settings = workspace.getConfiguration(SECTION);
  const inWorkspace = settings.inspect(key)?.workspaceValue !== undefined;
  await settings.update(key, value, inWorkspace ? ConfigurationTarget.Workspace : ConfigurationTarget.Global);
}

export function toggleHints(): Promise<void> {
  return change("hints.enabled", !hintsEnabled());
}

const SIZES = [
  { label: "auto", description: "A script's numbers, where the code has no name for a size" },
  { label: "names", description: "The code's names" },
  { label: "numbers", description: "The scenario's numbers" },
];

export async function switchSizes(): Promise<void> {
  const current = workspace.getConfiguration(SECTION).get<string>("hints.sizes") ?? "auto";
  const others = SIZES.filter(({ label }) => label !== current);
  const picked = await window.showQuickPick(others, { title: `Sizes in hints: now ${current}` });
  if (picked) {
    await change("hints.sizes", picked.label);
  }
}
