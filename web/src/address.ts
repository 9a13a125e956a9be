// The page's address holds a pattern only while the page shows it, so that a reload keeps edits.

import type { Status } from "../generated/lidka.js";

/** How the pattern came into the address. This is the history's state, which outlives a reload. */
type Origin = "opened" | "shared";

/** What the address holds: nothing, whatever the next frame shows, or this version and generation. */
let held: "nothing" | "next" | `${number} ${string}` = "nothing";

export function addressHolds(origin: Origin): boolean {
  return history.state === origin;
}

/** Call when the session has just come to hold the pattern of this fragment. */
export function holdInAddress(fragment: string, origin: Origin): void {
  history.replaceState(origin, "", fragment);
  held = "next";
}

export function clearAddress(): void {
  history.replaceState(null, "", location.pathname + location.search);
  held = "nothing";
}

export function updateAddress({ version, generation }: Status): void {
  if (held === "next") held = `${version} ${generation}`;
  if (held !== "nothing" && held !== `${version} ${generation}`) clearAddress();
}
