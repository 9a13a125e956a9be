// Joins the editor's controls to the session.

import { addressHolds, updateAddress } from "./address.js";
import { paste } from "./clipboard.js";
import { COMMANDS } from "./commands.js";
import { button, element, setShown } from "./dom.js";
import { closeReportUnlessAbout } from "./exports.js";
import { listenToPointers, listenToWheel } from "./gestures.js";
import { addSample } from "./graph.js";
import { listenToKeys, isTyping } from "./keys.js";
import { openFiles, openLink, openText, setRule } from "./opening.js";
import { attempt, notify, screen, session, showError } from "./page.js";
import { saveChanges } from "./saving.js";
import { hasWork, endDemonstrationIfTouched, showFirstPattern } from "./start.js";
import { showFrame } from "./status.js";

function on<T extends HTMLElement>(id: string, type: new () => T, event: string, action: (target: T, event: Event) => unknown): void {
  const target = element(id, type);
  target.addEventListener(event, (event) => {
    if (event.type === "submit") event.preventDefault();
    attempt(() => action(target, event));
  });
}

async function listBuiltins(): Promise<void> {
  for (const { name, title, description } of await session.builtins()) {
    const open = button(title, () => attempt(() => openText(name, "replace").then(() => session.playOpened())));
    const add = button("+", () => attempt(() => openText(name, "float")));
    open.title = description;
    add.title = add.ariaLabel = `Add ${title}`;
    element("builtins").appendChild(document.createElement("span")).append(open, add);
  }
}

function listenToControls(): void {
  for (const [id, action] of Object.entries(COMMANDS)) {
    document.getElementById(id)?.addEventListener("click", () => attempt(action));
  }
  on("speed", HTMLInputElement, "input", (slider) => session.setSpeed(slider.valueAsNumber));
  on("hyperspeed", HTMLInputElement, "change", (box) => session.setHyperspeed(box.checked));
  on("pens", HTMLElement, "change", (_, { target }) => session.setPen(Number((target as HTMLInputElement).value)));
  on("goal-form", HTMLFormElement, "submit", () => session.goTo(element("goal", HTMLInputElement).value));
  // The fields go back to the rule that runs. If the change is made, the next frame says so.
  on("world", HTMLFormElement, "submit", (form) => setRule(element("rule", HTMLInputElement).value).finally(() => form.reset()));
  on("edges", HTMLSelectElement, "change", (edges) => session.setEdges(edges.value).finally(() => edges.form?.reset()));
  on("text-form", HTMLFormElement, "submit", (_, event) => {
    const isAdded = (event as SubmitEvent).submitter?.id === "add-text";
    return openText(element("text", HTMLTextAreaElement).value, isAdded ? "float" : "replace");
  });
  on("file", HTMLInputElement, "change", (input) => openFiles([...(input.files ?? [])]).finally(() => (input.value = "")));
}

function listenToTransfers(): void {
  const take = (event: Event, transfer: DataTransfer | null): void => {
    const [files, text] = [[...(transfer?.files ?? [])], transfer?.getData("text/plain") ?? ""];
    if (files.length === 0 && isTyping(event)) return;
    event.preventDefault();
    attempt(() => (files.length > 0 ? openFiles(files) : paste(text, hasWork())));
  };
  document.addEventListener("paste", (event) => take(event, event.clipboardData));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => take(event, event.dataTransfer));
  addEventListener("hashchange", () => attempt(() => openLink("replace")));
}

/** After a click, the keys go to the pattern, so Space plays and does not press the button again. */
function keepFocusUseful(): void {
  let usesPointer = false;
  document.addEventListener("pointerdown", () => (usesPointer = true), true);
  document.addEventListener("keydown", () => (usesPointer = false), true);
  const giveBack = (selector: string) => ({ target }: Event): void => {
    if (usesPointer && target instanceof Element && target.closest(selector)) screen.canvas.focus();
  };
  // Text that stayed selected would be copied in place of the cells.
  screen.canvas.addEventListener("pointerdown", () => getSelection()?.removeAllRanges());
  document.addEventListener("click", giveBack("button, summary"), true);
  document.addEventListener("change", giveBack("input:not([type=text]), select"), true);
}

screen.onError = showError;
screen.onFrame = (frame) => {
  const focused = document.activeElement;
  showFrame(frame);
  if (focused instanceof HTMLElement && focused !== document.body && focused.offsetParent === null) screen.canvas.focus();
  if (frame.warnings.length > 0) notify(frame.warnings.slice(-1), { Undo: COMMANDS.undo });
  addSample(frame);
  updateAddress(frame.status);
  closeReportUnlessAbout(frame.status.version);
  endDemonstrationIfTouched(frame.status);
  // A link that was only looked at must not be saved over the tab's own work.
  saveChanges(frame, hasWork() && !addressHolds("opened"));
};

await listBuiltins();
await showFirstPattern().catch(showError);
listenToControls();
listenToTransfers();
listenToKeys();
listenToPointers(screen, session);
listenToWheel(screen, () => true);
keepFocusUseful();
screen.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
// Otherwise Chromium takes a quick stroke for a fling, and swallows the next tap to stop it.
screen.canvas.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
screen.setActive(true);
setShown("loading", false);
