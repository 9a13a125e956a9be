// Saved work in IndexedDB, one record for each tab. `docs/web.md` has the format.

import { createStore, promisifyRequest } from "idb-keyval";
import type { Contents, Work } from "../generated/lidka.js";

interface WorkRecord {
  id: string;
  time: number;
  contents: Contents;
}

const TAB_KEY = "lidka-work";
/** After a reload, the page before may hold its lock for a moment longer. */
const LOCK_WAIT_MILLISECONDS = 500;

/** A page that came over plain HTTP from another machine has none. */
const HAS_LOCKS = "locks" in navigator;
/** Without locks, each new tab makes a copy. Beyond this many records, the oldest then go. */
const MOST_RECORDS = 20;

const withStore = createStore("lidka", "work");
// Every text sorts before every array, and an array before those that it is the start of.
const RECORD_KEYS = IDBKeyRange.upperBound([], true);
const fileKeys = (id: string): IDBKeyRange => IDBKeyRange.bound([id], [id, []]);

const newId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");
let ownId = newId();

/** Keeps other tabs from writing this record while this one is open. Says whether it was free. */
function lock(id: string, options: LockOptions): Promise<boolean> {
  if (!HAS_LOCKS) {
    // Only after a reload is it sure that no other tab has the record.
    const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    return Promise.resolve(load?.type === "reload" && id === sessionStorage.getItem(TAB_KEY));
  }
  return new Promise((resolve) => {
    const hold = (granted: Lock | null): unknown => {
      resolve(granted !== null);
      return granted && new Promise(() => {});
    };
    navigator.locks.request(`${TAB_KEY} ${id}`, options, hold).catch(() => resolve(false));
  });
}

/** From now on, this tab writes a new record and leaves the one that it read alone. */
export async function startNewRecord(): Promise<void> {
  ownId = newId();
  await lock(ownId, {});
  sessionStorage.setItem(TAB_KEY, ownId);
}

function remove(id: string): Promise<unknown> {
  return withStore("readwrite", (store) => {
    [id, fileKeys(id)].forEach((key) => store.delete(key));
    return promisifyRequest(store.transaction);
  });
}

/** The tab's own record, or else the latest that no tab has open. One that is open is copied. */
async function chooseRecord(): Promise<WorkRecord | undefined> {
  const all = await withStore("readonly", (store) => promisifyRequest<WorkRecord[]>(store.getAll(RECORD_KEYS)));
  const earlierId = sessionStorage.getItem(TAB_KEY);
  all.sort((a, b) => b.time - a.time);
  for (const { id } of HAS_LOCKS ? [] : all.slice(MOST_RECORDS)) if (id !== earlierId) await remove(id);
  const records = earlierId === null ? all : all.filter(({ id }) => id === earlierId);
  for (const record of records) {
    const options = earlierId === null ? { ifAvailable: true } : { signal: AbortSignal.timeout(LOCK_WAIT_MILLISECONDS) };
    if (!(await lock(record.id, options))) continue;
    sessionStorage.setItem(TAB_KEY, (ownId = record.id));
    return record;
  }
  await startNewRecord();
  return records[0];
}

function fileNames(store: IDBObjectStore, id: string): Promise<string[]> {
  return promisifyRequest(store.getAllKeys(fileKeys(id))).then((keys) => (keys as [string, string][]).map(([, name]) => name));
}

export async function readWork(): Promise<Work | undefined> {
  const id = (await chooseRecord())?.id;
  if (id === undefined) return undefined;
  // One transaction, since another tab may be writing.
  const [{ contents }, names, bytes] = await withStore("readonly", (store) =>
    Promise.all([
      promisifyRequest(store.get(id) as IDBRequest<WorkRecord>),
      fileNames(store, id),
      promisifyRequest<Uint8Array[]>(store.getAll(fileKeys(id))),
    ]),
  );
  return { contents, files: names.map((name, index) => ({ name, bytes: bytes[index] })) };
}

/** Replaces the tab's record, wholly or not at all. `make` is told which files are there already. */
export async function writeWork(make: (known: string[]) => Promise<Work>): Promise<void> {
  const known = await withStore("readonly", (store) => fileNames(store, ownId));
  const { contents, files } = await make(known);
  const wanted = new Set(files.map(({ name }) => name));
  await withStore("readwrite", (store) => {
    try {
      for (const name of known) if (!wanted.has(name)) store.delete([ownId, name]);
      for (const { name, bytes } of files) if (bytes) store.put(bytes, [ownId, name]);
      store.put({ id: ownId, time: Date.now(), contents } satisfies WorkRecord, ownId);
    } catch (error) {
      store.transaction.abort();
      throw error;
    }
    store.transaction.commit();
    return promisifyRequest(store.transaction);
  });
}
