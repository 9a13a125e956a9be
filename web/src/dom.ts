// Finding elements, and telling the user things. Text from files is only ever set as text.

import { messageOf } from "./engine.js";

export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

export function setText(id: string, text: string): void {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/** Shows a message over the pattern, until it is dismissed or replaced. */
export function notify(text: string, kind: "error" | "news" = "news"): void {
  const notice = element("notice", HTMLElement);
  notice.className = kind;
  notice.hidden = text === "";
  setText("notice-text", text);
}

export function showError(error: unknown): void {
  const message = messageOf(error);
  notify(message.replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1)), "error");
}

/** Runs what a user asked for, and shows why if it fails. */
export function attempt(action: () => unknown): void {
  notify("");
  void (async () => await action())().catch(showError);
}

export function onClick(id: string, action: () => unknown): void {
  element(id, HTMLButtonElement).addEventListener("click", () => attempt(action));
}

/** Thousands separators, or a power of ten where all the digits would not fit. */
export function readable(digits: string): string {
  if (digits.length <= 18) return BigInt(digits).toLocaleString("en-US");
  return `${digits.charAt(0)}.${digits.slice(1, 4)}e${digits.length - 1}`;
}
