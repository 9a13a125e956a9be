// Ways in: files, text, links and rules.

import type { Placing } from "../generated/lidka.js";
import { clearAddress, holdInAddress } from "./address.js";
import { isFatal } from "./client.js";
import { element } from "./dom.js";
import { patternIn } from "./link.js";
import { notify, screen, session, showPanel } from "./page.js";
import type { Action } from "./page.js";
import { saveSoon } from "./saving.js";

interface Source {
  bytes: Uint8Array;
  /** Empty unless it is a file. */
  name: string;
  /** Which pattern of a zip bundle is meant. */
  picked?: string;
}

interface RuleFile {
  rule: string;
  name: string;
}

/** What is tried again once a file for this rule has been opened. */
let awaited: { rule: string; retry: Action } | undefined;

export function chooseFiles(): void {
  element("file").click();
}

function askForRule(rule: string, message: string, retry: Action): void {
  awaited = { rule, retry };
  notify(message, { [`Open ${rule}.rule`]: chooseFiles }, "error");
}

/** Says whether it was a pattern, and is now shown. A rule file is added to `rules`. */
async function openSource(source: Source, placing: Placing, rules: RuleFile[] = []): Promise<boolean> {
  const prefix = source.name && `${source.name}: `;
  const opened = await session.open(source.bytes, source.name, placing, source.picked).catch((error: Error) => {
    throw isFatal(error) ? error : new Error(prefix + error.message);
  });
  if (opened.kind === "ruleFile") {
    rules.push({ rule: opened.rule, name: source.name });
    saveSoon();
  } else if (opened.kind === "needsRule") {
    const retry = (): Promise<boolean> => openSource(source, placing === "first" ? "replace" : placing);
    askForRule(opened.rule, prefix + opened.message, retry);
  } else if (opened.kind === "needsChoice") {
    const open = (picked: string): [string, Action] => [picked, () => openSource({ ...source, picked }, placing)];
    notify(`${prefix}which pattern?`, Object.fromEntries(opened.patterns.map(open)));
  } else {
    awaited = undefined;
    if (opened.warnings.length > 0) notify(opened.warnings);
    showPanel(false);
    if (placing === "float") {
      screen.expectPanning(false);
      screen.canvas.focus();
    }
  }
  return opened.kind === "pattern";
}

/** Goes on with what was waiting for a rule file, or else offers its rule. */
async function useRuleFiles(rules: RuleFile[]): Promise<void> {
  const [waiting, last] = [awaited, rules.at(-1)?.rule];
  const supplies = (wanted: string): boolean =>
    rules.some(({ rule, name }) => [rule, name].some((it) => it.toLowerCase().startsWith(wanted.toLowerCase())));
  if (waiting && supplies(waiting.rule)) {
    awaited = undefined;
    await waiting.retry();
  } else if (last !== undefined) {
    const names = rules.map(({ rule }) => rule).join(", ");
    notify(`Patterns in ${names} can now be opened.`, { [`Use ${last} here`]: () => setRule(last) });
  }
}

/** Says whether it was a pattern, and is now shown. */
export async function openText(text: string, placing: Placing): Promise<boolean> {
  const rules: RuleFile[] = [];
  const isShown = await openSource({ bytes: new TextEncoder().encode(text), name: "" }, placing, rules);
  await useRuleFiles(rules);
  return isShown;
}

/** Several patterns are opened one after another, so Undo goes through them. */
export async function openFiles(files: File[]): Promise<void> {
  const isRule = (file: File): number => Number(/\.rule\b/i.test(file.name));
  const rules: RuleFile[] = [];
  let endsWithPattern = false;
  for (const file of files.toSorted((a, b) => isRule(b) - isRule(a))) {
    const source = { bytes: new Uint8Array(await file.arrayBuffer()), name: file.name };
    const count = rules.length;
    await openSource(source, "replace", rules);
    endsWithPattern = rules.length === count;
  }
  if (!endsWithPattern) await useRuleFiles(rules);
}

/** Opens the pattern in the page's address, paused. Says whether there was one. */
export async function openLink(placing: Placing): Promise<boolean> {
  const [fragment, pattern] = [location.hash, patternIn(location.hash)];
  // Whatever becomes of it, a reload must not open it over later work.
  if (pattern !== undefined) clearAddress();
  const isShown = pattern !== undefined && (await openText(pattern, placing));
  if (isShown) holdInAddress(fragment, "opened");
  return isShown;
}

export async function setRule(text: string, converts = false): Promise<void> {
  const change = await session.setRule(text, converts);
  if (change.kind === "needsRule") askForRule(change.rule, change.message, () => setRule(text));
  if (change.kind === "needsConversion") {
    const offer = { "Convert the cells": () => setRule(text, true) };
    notify(`The pattern has states that ${text} lacks, so the rule is as it was.`, offer);
  }
}
