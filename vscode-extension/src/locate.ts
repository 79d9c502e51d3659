/** Chooses the server: the configured one, else an installed one, else the bundled one. */

import * as path from "node:path";
import { type BundledServer, SCRIPTS } from "./bundled";
import { type Command, PathError, type Programs, workspaceFolders } from "./programs";
import { configuredServer } from "./settings";

const NAME = "shapelens";

export async function locateServer(programs: Programs, bundled: BundledServer, interpreter?: string): Promise<Command> {
  const configured = configuredServer();
  const isName = configured === path.basename(configured);
  if (configured && (isName || programs.isTrusted(configured))) {
    const server = await firstWorking(programs, [configured]);
    if (server === undefined) {
      throw new PathError(
        `The setting shapelens.path names ${configured}, which is not a working shapelens program. ` +
          "Correct it, or clear it to use the server that comes with the extension.",
      );
    }
    return server;
  }
  return (await firstWorking(programs, installedPlaces(interpreter))) ?? bundled.command(interpreter);
}

function installedPlaces(interpreter: string | undefined): string[] {
  // A conda environment on Windows keeps its interpreter one folder above its scripts.
  const beside = interpreter ? [path.dirname(interpreter), path.join(path.dirname(interpreter), SCRIPTS)] : [];
  const local = workspaceFolders().flatMap((root) => [".venv", "venv"].map((name) => path.join(root, name, SCRIPTS)));
  return [...[...beside, ...local].map((folder) => path.join(folder, NAME)), NAME];
}

async function firstWorking(programs: Programs, names: string[]): Promise<Command | undefined> {
  for (const command of await programs.find(...names)) {
    if ((await programs.probe({ command, args: ["--version"] })).startsWith(`${NAME} `)) {
      return { command, args: [] };
    }
  }
  return undefined;
}
