// The branches of the tree of topics. Each row draws its own slice, so rows may be of any height.
import { h } from "./dom.js";
import { greatest } from "./numbers.js";

/** A drawing for each of a subject's themes. A branch hangs from the line of the first theme above it. */
export function branches(model, themes) {
  const heights = joiningHeights(model, themes);
  const [lowest, highest] = [Math.min(...heights), greatest(heights.slice(1))];
  const xs = heights.map((height, row) =>
    row ? 6 + (80 * (highest - height)) / (highest - lowest || 1) : 0,
  );
  const parents = heights.map((height, row) =>
    heights.findLastIndex((other, above) => above < row && other >= height),
  );
  return themes.map((_, row) => {
    const uprights = parents.map((parent, child) =>
      parent >= 0 && parent <= row && row <= child
        ? `M${xs[child]},${row === parent ? 1 : 0}V${row === child ? 1 : 2}`
        : "",
    );
    return h(
      "svg.branch",
      { viewBox: "0 0 100 2", preserveAspectRatio: "none", "aria-hidden": "true" },
      h("path", { d: `M${xs[row]},1H100${uprights.join("")}` }),
    );
  });
}

/** Where each joins the one before it. That is the highest join between them, as some topics are not shown. */
function joiningHeights(model, themes) {
  const order = model.families.flat();
  const places = themes.map(({ topics }) => order.indexOf(topics[0].topic));
  // A topic that was moved here from another branch joins above all the others.
  const firsts = new Set(model.families.map(([first]) => first));
  const heightOf = (topic) => (firsts.has(topic) ? 1.1 * greatest(model.heights) : model.heights[topic]);
  const between = (start, end) => order.slice(start + 1, end + 1).map(heightOf);
  return places.map((place, row) => (row ? greatest(between(places[row - 1], place)) : Infinity));
}
