// Cut, copy and paste, as RLE.

import { element } from "./dom.js";
import { openText } from "./opening.js";
import { notify, session, showPanel } from "./page.js";

/** What was last copied here, and whether the browser refused it the clipboard. */
let own: { text: string; isRefused: boolean } | undefined;

/** Says whether the browser allowed it. Some do only if asked before the text is ready. */
export async function writeClipboard(text: Promise<string>): Promise<boolean> {
  try {
    const blob = text.then((text) => new Blob([text], { type: "text/plain" }));
    blob.catch(() => {});
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    return true;
  } catch {
    return false;
  }
}

export async function copy(isCut: boolean): Promise<void> {
  const written = session.copySelection(isCut);
  const text = written.then(({ bytes }) => new TextDecoder().decode(bytes));
  const isWritten = writeClipboard(text);
  own = { text: await text, isRefused: false };
  own.isRefused = !(await isWritten);
  if (own.isRefused) notify("The browser refused the clipboard, so the cells can be pasted only on this page.");
  else if ((await written).kind === "mc") notify("The selection is too large for RLE, so it is copied as macrocell.");
}

/** It floats, unless there is no work for it to float over. */
export async function paste(text: string, hasWork: boolean): Promise<void> {
  if (text.trim() === "") throw new Error("the clipboard has no text");
  await openText(text, hasWork ? "float" : "replace");
}

/** For the Paste button, which unlike the keys needs the browser's permission. */
export async function pasteFromClipboard(hasWork: boolean): Promise<void> {
  const read = async (): Promise<string> => navigator.clipboard.readText();
  const text = own?.isRefused ? own.text : await read().catch(() => own?.text);
  if (text !== undefined) return paste(text, hasWork);
  notify("The browser refused the clipboard. Paste into the box for text.");
  showPanel(true);
  element("text-box", HTMLDetailsElement).open = true;
  element("text").focus();
}
