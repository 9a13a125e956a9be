// What all parts of the editor share: the session, the screen, and the notice over it.

import { LOADING_FAILED, messageOf, openSession, sentence, startWorker } from "./client.js";
import { button, element, setShown, setText } from "./dom.js";
import { Screen } from "./screen.js";

export type Action = () => unknown;

const worker = startWorker(() => setText("loading", LOADING_FAILED));
export const session = openSession((port) => worker.postMessage(null, [port]));
export const screen = new Screen(element("canvas", HTMLCanvasElement), session);

/** Shows a message until it is dismissed or replaced, with a button for each thing that it advises. */
export function notify(lines: string | string[], offers: Record<string, Action> = {}, kind: "error" | "news" = "news"): void {
  const text = [lines].flat().map(sentence).join("\n");
  element("notice").className = kind;
  setShown("notice", text !== "");
  setText("notice-text", text);
  const buttons = Object.entries(offers).map(([label, action]) => button(label, () => attempt(action)));
  element("notice-offers").replaceChildren(...buttons);
}

export function showError(error: unknown): void {
  notify(messageOf(error), {}, "error");
}

/** Does what a user asked for, and shows the result or why there is none. */
export function attempt(action: Action): void {
  notify("");
  void (async () => await action())().catch(showError).finally(() => screen.refresh());
  screen.refresh();
}

/** Opens or closes the panel, which on a small screen shares its room with the pattern. */
export function showPanel(isShown: boolean): void {
  element("menu").ariaExpanded = String(isShown);
}
