// Integers of any size, which come from the engine as text.

export function grouped(digits: string): string {
  return BigInt(digits).toLocaleString("en-US");
}

/** Thousands separators, or a power of ten where all the digits would not fit. */
export function readable(digits: string): string {
  if (digits.startsWith("-")) return `-${readable(digits.slice(1))}`;
  if (digits.length <= 18) return grouped(digits);
  return `${digits.charAt(0)}.${digits.slice(1, 4)}e${digits.length - 1}`;
}
