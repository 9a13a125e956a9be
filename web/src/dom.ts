// Finding and filling elements. Text from files is only ever set as text.

export function element(id: string): HTMLElement;
export function element<T extends HTMLElement>(id: string, type: new () => T): T;
export function element(id: string, type = HTMLElement): HTMLElement {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

export function setText(id: string, text: string): void {
  const target = element(id);
  if (target.textContent !== text) target.textContent = text;
}

export function setShown(id: string, isShown: boolean): void {
  element(id).toggleAttribute("hidden", !isShown);
}

export function button(text: string, onClick: () => void): HTMLButtonElement {
  return Object.assign(document.createElement("button"), { textContent: text, onclick: onClick });
}
