// Links that hold a pattern, in the part of an address that browsers send to no server.

const PREFIX = "#pattern=";

export function fragmentFor(pattern: string): string {
  return PREFIX + encodeURIComponent(pattern);
}

export function patternIn(fragment: string): string | undefined {
  if (!fragment.startsWith(PREFIX)) return undefined;
  try {
    return decodeURIComponent(fragment.slice(PREFIX.length));
  } catch {
    throw new Error("the pattern in this link is damaged");
  }
}
