// When work is saved, and what the page says if it cannot be.

import type { Frame, Status } from "../generated/lidka.js";
import { messageOf } from "./client.js";
import { setShown, setText } from "./dom.js";
import { notify, session } from "./page.js";
import { readWork, startNewRecord, writeWork } from "./storage.js";

/** Edits are saved at once. Running and the view can wait for this long. */
const IDLE_MILLISECONDS = 1500;
/** Saving holds the engine up, so the next one waits for this many times as long as it took. */
const REST_AFTER_SAVING = { urgent: 2, idle: 30 };
/** Pausing is saved at once if saving is at least this quick. */
const QUICK_MILLISECONDS = 100;

/** Counts of changes so far, and as of the last save that succeeded. */
const edits = { made: 0, saved: 0 };
let last: Status | undefined;
let lastSave = { end: 0, cost: 0 };
let pending: keyof typeof REST_AFTER_SAVING | undefined;
let timer: number | undefined;
let isSaving = false;

function warn(error: unknown): void {
  const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
  const cause = isFull ? "the browser's storage is full" : "the browser refuses to store it";
  const isStorage = error instanceof DOMException || !(error instanceof Error);
  setText("unsaved-text", isStorage ? `Your work is not being saved: ${cause}.` : `Your work is not being saved. ${messageOf(error)}`);
  setShown("unsaved", true);
}

async function save(): Promise<void> {
  const made = edits.made;
  let cost = 0;
  [pending, isSaving] = [undefined, true];
  try {
    await writeWork(async (known) => {
      const started = performance.now();
      return session.save(known).finally(() => (cost = performance.now() - started));
    });
    edits.saved = made;
    setShown("unsaved", false);
  } catch (error) {
    warn(error);
  }
  [lastSave, isSaving] = [{ end: performance.now(), cost }, false];
  setTimer();
}

function setTimer(): void {
  clearTimeout(timer);
  if (pending === undefined || isSaving) return;
  const rest = lastSave.end + REST_AFTER_SAVING[pending] * lastSave.cost - performance.now();
  timer = setTimeout(() => void save(), Math.max(rest, pending === "idle" ? IDLE_MILLISECONDS : 0));
}

function ask(urgency: "urgent" | "idle"): void {
  if (pending === "urgent" || pending === urgency) return;
  pending = urgency;
  setTimer();
}

/** Call for a change that no frame shows. */
export function saveSoon(): void {
  edits.made++;
  ask("urgent");
}

/** Call for each frame. */
export function saveChanges({ status, pixels }: Frame, isWorthKeeping: boolean): void {
  const [before, { version, generation, isMoving }] = [last, status];
  last = status;
  if (!isWorthKeeping) return;
  const settings = (of?: Status): string => JSON.stringify([of?.selection, of?.speed]);
  const hasStopped = !isMoving && (before?.isMoving === true || generation !== before?.generation);
  if (before !== undefined && version !== before.version) edits.made++;
  if (version !== before?.version || (hasStopped && lastSave.cost < QUICK_MILLISECONDS)) ask("urgent");
  else if (pixels || settings(status) !== settings(before)) ask("idle");
}

/** Takes up this tab's work. Says whether there was any. */
export async function restoreWork(): Promise<boolean> {
  const work = await readWork().catch(warn);
  if (!work) return false;
  try {
    await session.restore(work);
    return true;
  } catch (error) {
    await startNewRecord();
    notify([messageOf(error), "It has been left as it is, and the page starts afresh."], {}, "error");
    return false;
  }
}

addEventListener("beforeunload", (event) => {
  if (edits.saved < edits.made) event.preventDefault();
});
document.addEventListener("visibilitychange", () => {
  if (document.hidden && pending !== undefined) ask("urgent");
});
