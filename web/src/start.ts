// What the page shows first: a link's pattern, the work from last time, or a gun that plays.

import type { Status } from "../generated/lidka.js";
import { addressHolds, clearAddress } from "./address.js";
import { openLink } from "./opening.js";
import { session, showError } from "./page.js";
import { restoreWork } from "./saving.js";

const FIRST_PATTERN = "gosper-gun";

let isDemonstration = false;

/** False while the gun plays untouched. It is then not worth saving, or pasting over. */
export function hasWork(): boolean {
  return !isDemonstration;
}

export function endDemonstrationIfTouched({ version, isPlaying, tool, floating }: Status): void {
  isDemonstration &&= version === 0 && isPlaying && tool === "pan" && !floating;
}

export async function showFirstPattern(): Promise<void> {
  const isRestored = await restoreWork();
  // The work is what was shared, and has more than the link does.
  if (isRestored && addressHolds("shared")) clearAddress();
  const isLinked = await openLink(isRestored ? "replace" : "first").catch(showError);
  if (isRestored || isLinked) return;
  await session.open(new TextEncoder().encode(FIRST_PATTERN), "", "first");
  await session.play();
  isDemonstration = true;
}
