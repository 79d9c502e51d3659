/** The life of the language server: one at a time, started, replaced and kept up to date with the settings. */

import * as fs from "node:fs/promises";
import { EventEmitter, type ExtensionContext, type LogOutputChannel } from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { BundledServer } from "./bundled";
import { Complaint } from "./complaint";
import { hintMiddleware } from "./hints";
import type { Interpreter } from "./interpreter";
import { locateServer } from "./locate";
import { type Command, messageOf, Programs } from "./programs";
import { SECTION, serverSettings } from "./settings";
import type { ShapeCount, Status } from "./status";

const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

const askForCounts: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { shapelensStatus: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

export class Server {
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();
  private readonly programs: Programs;
  private readonly complaint: Complaint;
  private readonly reports = new EventEmitter<string>();
  /** Gives the URI of a file or a notebook whose results have been brought up to date. */
  readonly onDidReport = this.reports.event;

  constructor(
    private readonly context: ExtensionContext,
    private readonly interpreter: Interpreter,
    private readonly status: Status,
    private readonly log: LogOutputChannel,
  ) {
    this.programs = new Programs(context.globalStorageUri.fsPath, log);
    this.complaint = new Complaint(log);
  }

  /** Starts the server in place of any that runs. Calls take turns, so that two never run at once. */
  restart(): Promise<void> {
    this.queue = this.queue.then(() => this.replace()).catch(this.report);
    return this.queue;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop cleanly: ${messageOf(error)}`);
    });
  }

  async ask<T>(method: string, params: object): Promise<T> {
    await this.queue;
    if (!this.client?.isRunning()) {
      throw new Error("shapelens is not running");
    }
    return this.client.sendRequest<T>(method, params);
  }

  async sendSettings(): Promise<void> {
    if (this.client?.isRunning()) {
      const settings = { [SECTION]: serverSettings(this.interpreter.path) };
      await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings });
    }
  }

  private async replace(): Promise<void> {
    this.complaint.withdraw();
    await this.stop();
    this.status.enter("starting");
    await fs.mkdir(this.programs.options.cwd, { recursive: true });
    await this.interpreter.ready();
    const bundled = new BundledServer(this.context, this.programs);
    this.client = this.connect(await locateServer(this.programs, bundled, this.interpreter.path));
    await this.client.start();
    await this.sendSettings(); // They may have changed while it started.
  }

  private connect({ command, args }: Command): LanguageClient {
    const executable = { command, args: [...args, "server"], options: this.programs.options };
    this.log.info(`Starting ${[command, ...executable.args].join(" ")}`);
    const client = new LanguageClient(SECTION, "shapelens", executable, {
      documentSelector: SCHEMES.map((scheme) => ({ scheme, language: "python" })),
      initializationOptions: () => serverSettings(this.interpreter.path),
      middleware: hintMiddleware,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    });
    client.registerFeature(askForCounts);
    client.onNotification("shapelens/status", (count: ShapeCount) => {
      this.status.count(count);
      this.reports.fire(count.uri);
    });
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        this.status.enter(
          newState === State.Running ? "running" : newState === State.Starting ? "starting" : "stopped",
        );
      }
    });
    return client;
  }

  private readonly report = (error: unknown): void => {
    this.status.enter("stopped");
    this.complaint.show(error);
  };
}
