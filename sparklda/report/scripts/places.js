// Where the reader is in a view: what is unfolded, the link that has the focus, and the scroll bar.

const all = (pane, selector) => [...pane.querySelectorAll(selector)];
const linksTo = (pane, href) => all(pane, "a").filter((link) => link.getAttribute("href") === href);

export function placeIn(pane) {
  const href = document.activeElement.getAttribute("href");
  return {
    extents: all(pane, ".long").map((list) => list.extent),
    open: all(pane, "details").map((details) => details.open),
    link: { href, number: linksTo(pane, href).indexOf(document.activeElement) },
    scrolled: scrollY,
  };
}

/** The view has been drawn anew, perhaps with other names. */
export function returnTo(pane, { extents, open, link, scrolled }) {
  for (const [number, list] of all(pane, ".long").entries()) list.extent = extents[number] ?? 0;
  for (const [number, details] of all(pane, "details").entries()) details.open = open[number] ?? details.open;
  linksTo(pane, link.href)[link.number]?.focus({ preventScroll: true });
  scrollTo(0, scrolled);
}
