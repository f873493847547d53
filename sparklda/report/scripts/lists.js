// Long lists. Each has `extent`, which tells how far it is unfolded and can be set to return there.
import { focusOn, h } from "./dom.js";
import { count } from "./numbers.js";

/** A list that makes its items a few at a time, for thousands of them. */
export function growingList(selector, items, show, step) {
  const list = h(`${selector}.long`);
  const more = h("button.more", { onclick: () => focusOn(growTo(list.children.length + step)) });
  function growTo(length) {
    const added = items.slice(list.children.length, length).map(show);
    list.append(...added);
    more.hidden = list.children.length === items.length;
    more.textContent = `Show more (${count(items.length - list.children.length)} left)`;
    return added[0];
  }
  growTo(step);
  Object.defineProperty(list, "extent", { get: () => list.children.length, set: growTo });
  return [list, more];
}

/** A list whose end is folded away on a screen, but not on paper. A few more are not worth a fold. */
export function foldedList(selector, elements, shown) {
  const list = h(`${selector}.long`, elements);
  const folded = elements.length > 1.5 * shown ? elements.slice(shown) : [];
  function unfold() {
    setOpen(true);
    focusOn(folded[0]);
  }
  const button = h("button.more.unfold", { onclick: unfold }, `Show all ${count(elements.length)}`);
  function setOpen(isOpen) {
    for (const element of folded) element.classList.toggle("folded", !isOpen);
    button.hidden = Boolean(isOpen);
  }
  setOpen(false);
  Object.defineProperty(list, "extent", { get: () => Number(button.hidden), set: setOpen });
  return [list, folded.length > 0 && button];
}
