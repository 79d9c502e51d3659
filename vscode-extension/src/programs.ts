/** Finds and runs programs. Every program is found through here, so that none escapes workspace trust. */

import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import * as path from "node:path";
import { type LogOutputChannel, workspace } from "vscode";
import which from "which";

const PROBE_TIMEOUT_MS = 60_000;
const CODE_FOLDERS = /^(PATH|PYTHONPATH|PYTHONHOME|PYTHONUSERBASE)$/i;

export interface Command {
  command: string;
  args: string[];
}

/** A failure whose message tells the user what to do. */
export class SetupError extends Error {}

/** A failure that lasts until the user changes the setting `shapelens.path`, or the program that it names. */
export class PathError extends SetupError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function workspaceFolders(): string[] {
  return workspace.workspaceFolders?.map((folder) => folder.uri.fsPath) ?? [];
}

function withRealPath(file: string): string[] {
  try {
    return [file, realpathSync.native(file)];
  } catch {
    return [file];
  }
}

function isInside(file: string, folders: string[]): boolean {
  return folders.flatMap(withRealPath).some((folder) => {
    const relative = path.relative(folder, file);
    return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
  });
}

export class Programs {
  constructor(
    private readonly storage: string,
    private readonly log: LogOutputChannel,
  ) {}

  /** Whether code may be run from here. The storage is the editor's own, even if the workspace is the home folder. */
  isTrusted(file: string): boolean {
    if (workspace.isTrusted) {
      return true;
    }
    const isHeld = (each: string) => isInside(each, workspaceFolders()) && !isInside(each, [this.storage]);
    return path.isAbsolute(file) && !withRealPath(file).some(isHeld);
  }

  /** Python and its version managers take code from the current folder, and from those that some variables list. */
  get options(): { cwd: string; env: NodeJS.ProcessEnv } {
    const env = { ...process.env };
    for (const name of Object.keys(env).filter((each) => CODE_FOLDERS.test(each))) {
      const folders = env[name]?.split(path.delimiter) ?? [];
      env[name] = folders.filter((folder) => this.isTrusted(folder)).join(path.delimiter);
    }
    return { cwd: this.storage, env };
  }

  /** The programs with these names or paths that exist and may be run, in order. */
  async find(...names: string[]): Promise<string[]> {
    const matches = await Promise.all(names.map((name) => which(name, { all: true, nothrow: true })));
    const found = new Set(matches.flat().filter((file) => file !== null));
    return [...found].filter((file) => {
      const trusted = this.isTrusted(file);
      if (!trusted) {
        this.log.info(`Passing over ${file}: the workspace is not trusted`);
      }
      return trusted;
    });
  }

  /**
   * Runs a program to its end and gives its output. A failure's message is the last line of its error output,
   * and its cause is all of that.
   */
  run({ command, args }: Command, options: { signal?: AbortSignal; env?: NodeJS.ProcessEnv }): Promise<string> {
    this.log.info(`Running ${[command, ...args].join(" ")}`);
    const { cwd, env } = this.options;
    const settings = { cwd, env: { ...env, ...options.env }, signal: options.signal, windowsHide: true };
    return new Promise((resolve, reject) => {
      const child = execFile(command, args, settings, (error, stdout, stderr) => {
        const output = `${stdout}${stderr}`.trim();
        if (output) {
          this.log.info(output);
        }
        if (error) {
          reject(new Error(stderr.trim().split("\n").at(-1) || error.message, { cause: stderr }));
        } else {
          resolve(stdout.trim());
        }
      });
      child.stdin?.end();
    });
  }

  /** The output of a quick question to a program, or nothing if it fails. */
  probe(command: Command): Promise<string> {
    return this.run(command, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }).catch((error: unknown) => {
      this.log.info(`${command.command} failed: ${messageOf(error)}`);
      return "";
    });
  }
}
