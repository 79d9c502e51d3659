/** Installs the wheel that comes with the extension into a virtual environment in the extension's storage. */

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { type ExtensionContext, ProgressLocation, window } from "vscode";
import { type Command, messageOf, type Programs, SetupError } from "./programs";

export const SCRIPTS = process.platform === "win32" ? "Scripts" : "bin";

const PREFIX = "server-";
const KEEP_UNUSED_MS = 7 * 24 * 60 * 60 * 1000;
const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];
const CAN_INSTALL = "import sys, venv, ensurepip; print(sys.version_info >= (3, 11))";
const NO_PYTHON =
  "shapelens needs Python 3.11 or newer with its venv module. Install it from python.org or with your package " +
  "manager (on Debian and Ubuntu, the package python3-venv), then try again.";
/** Each of these would send the packages somewhere other than the new environment. */
const PIP_DESTINATIONS = { PIP_TARGET: undefined, PIP_PREFIX: undefined, PIP_ROOT: undefined, PIP_PYTHON: undefined };

function pythonIn(environment: string): string {
  return path.join(environment, SCRIPTS, process.platform === "win32" ? "python.exe" : "python");
}

/** `-I` keeps `PYTHONPATH` and the user's own packages from standing in for those of the environment. */
function moduleOf(python: string, ...args: string[]): Command {
  return { command: python, args: ["-I", "-m", ...args] };
}

/** Without a network, pip's last line says only that it found no version of some library. */
function whyNot(error: unknown): string {
  const isOffline = error instanceof Error && /connection broken|proxyerror/i.test(String(error.cause));
  const cause = isOffline
    ? "It could not reach its package index. Connect and try again, or install shapelens yourself and name it in " +
      "the setting shapelens.path."
    : messageOf(error);
  return `shapelens could not install its server, for which pip has to download a few libraries. ${cause}`;
}

export class BundledServer {
  private readonly storage: string;
  private readonly bundle: string;

  constructor(
    context: ExtensionContext,
    private readonly programs: Programs,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.bundle = context.asAbsolutePath("bundled");
  }

  /** The command for `shapelens`, installed first if need be. `interpreter` is the last resort to install it with. */
  async command(interpreter: string | undefined): Promise<Command> {
    const wheel = await this.wheel();
    const digest = createHash("sha256").update(await fs.readFile(wheel));
    const home = path.join(this.storage, PREFIX + digest.digest("hex").slice(0, 12));
    if (!(await this.works(home))) {
      await this.install(await this.basePython(interpreter), wheel, home);
    }
    await this.removeUnused(home).catch(() => undefined);
    return moduleOf(pythonIn(home), "shapelens");
  }

  private async wheel(): Promise<string> {
    const name = (await fs.readdir(this.bundle).catch(() => [])).find((file) => file.endsWith(".whl"));
    if (name === undefined) {
      throw new SetupError("This build of the shapelens extension has no server in it. Build it with `make vsix`.");
    }
    return path.join(this.bundle, name);
  }

  /** An environment stops working when the Python that made it is upgraded or removed. */
  private async works(home: string): Promise<boolean> {
    const [python] = await this.programs.find(pythonIn(home));
    return python !== undefined && (await this.programs.probe(moduleOf(python, "shapelens", "--version"))) !== "";
  }

  private async basePython(interpreter: string | undefined): Promise<string> {
    for (const python of await this.programs.find(...PYTHONS, ...(interpreter ? [interpreter] : []))) {
      if ((await this.programs.probe({ command: python, args: ["-I", "-c", CAN_INSTALL] })) === "True") {
        return python;
      }
    }
    throw new SetupError(NO_PYTHON);
  }

  /** Builds beside `home` and then renames, so that no window ever sees half an installation. */
  private async install(python: string, wheel: string, home: string): Promise<void> {
    const draft = await fs.mkdtemp(`${home}-`);
    try {
      await this.build(python, wheel, draft);
      const anotherWindowWasFaster = existsSync(home) && (await this.works(home));
      if (!anotherWindowWasFaster) {
        await fs.rm(home, { recursive: true, force: true });
        await fs.rename(draft, home);
      }
    } finally {
      await fs.rm(draft, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private async build(python: string, wheel: string, folder: string): Promise<void> {
    const notification = { location: ProgressLocation.Notification, title: "Setting up shapelens", cancellable: true };
    await window.withProgress(notification, async (progress, token) => {
      const abort = new AbortController();
      token.onCancellationRequested(() => {
        abort.abort();
      });
      const options = { signal: abort.signal, env: PIP_DESTINATIONS };
      const flags = ["--no-user", "--no-input", "--prefer-binary", "--disable-pip-version-check"];
      try {
        progress.report({ message: "making a private environment…" });
        await this.programs.run(moduleOf(python, "venv", folder), options);
        progress.report({ message: "installing the server. This happens once." });
        await this.programs.run(moduleOf(pythonIn(folder), "pip", "install", ...flags, wheel), options);
      } catch (error) {
        throw new SetupError(token.isCancellationRequested ? "The set-up of shapelens was cancelled." : whyNot(error));
      }
    });
  }

  /** An older server stays for a while, since another window may still be running it. */
  private async removeUnused(home: string): Promise<void> {
    const now = new Date();
    await fs.utimes(home, now, now);
    for (const name of await fs.readdir(this.storage)) {
      const folder = path.join(this.storage, name);
      if (name.startsWith(PREFIX) && now.getTime() - (await fs.stat(folder)).mtimeMs > KEEP_UNUSED_MS) {
        await fs.rm(folder, { recursive: true, force: true });
      }
    }
  }
}
