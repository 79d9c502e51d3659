/** Lets the user choose what gives a document its real sizes: a script, a named scenario, or an input. */

import { type QuickPickItem, window, workspace } from "vscode";
import { messageOf } from "./programs";
import type { Server } from "./server";

interface Model {
  name: string;
  /** The line to start from. */
  input: string;
}

interface Scenarios {
  programs: { title: string; path: string; isCurrent: boolean }[];
  models: Model[];
}

/** With the name of a class, an input is offered for that one alone. */
export async function chooseScenario(server: Server, uri: string, name?: string): Promise<void> {
  const found = await server.ask<Scenarios | null>("shapelens/scenarios", { uri });
  if (!found) {
    return;
  }
  const choose = (choice: object) => server.ask<null>("shapelens/choose", { uri, ...choice });
  const items: (QuickPickItem & { act: () => Promise<unknown> })[] = [
    ...found.programs.map(({ title, path, isCurrent }) => ({
      label: `$(${isCurrent ? "check" : "play"}) ${title}`,
      description: workspace.asRelativePath(path),
      act: () => choose({ program: title, path }),
    })),
    ...found.models
      .filter((model) => !name || model.name === name)
      .map((model) => ({
        label: `$(edit) An input for ${model.name}…`,
        act: () => askForInput(model, (input) => choose({ model: model.name, input })),
      })),
    { label: "$(discard) Automatic", description: "Let shapelens choose", act: () => choose({}) },
  ];
  await (await window.showQuickPick(items, { title: "Where the real sizes come from" }))?.act();
}

/** The box stays open until the server accepts its text. */
function askForInput(model: Model, submit: (input: string) => Promise<unknown>): Promise<void> {
  const box = window.createInputBox();
  box.title = `An input for ${model.name}`;
  box.prompt = "Such as 8,3,224,224 or B,T:int64 --arg depth=12";
  box.value = model.input;
  box.onDidChangeValue(() => (box.validationMessage = undefined));
  box.onDidAccept(async () => {
    try {
      await submit(box.value);
      box.hide();
    } catch (error) {
      box.validationMessage = messageOf(error);
    }
  });
  box.show();
  return new Promise((resolve) =>
    box.onDidHide(() => {
      box.dispose();
      resolve();
    }),
  );
}
