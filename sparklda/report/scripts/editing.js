// The controls that rename and hide topics, and that save those edits.
import { h, joined, own } from "./dom.js";
import { counted } from "./numbers.js";

// What `sparklda name` accepts.
const LONGEST_NAME = 200;

/** For one topic, or for all of a theme. */
export function editor(model, topics, redraw) {
  const [topic] = topics;
  const { name, is_hidden } = model.names.of(topic);
  const input = h("input", {
    value: name,
    placeholder: topic.automatic_name,
    maxlength: LONGEST_NAME,
    list: "phrases",
    dir: "auto",
    "aria-label": "The topic's name",
  });
  function apply(field, value, button) {
    for (const each of topics) model.names.edit(each, field, value === "" ? each.automatic_name : value);
    redraw();
    document.getElementById(button).focus();
  }
  function rename(event) {
    event.preventDefault();
    apply("name", input.value.trim().replace(/\s+/g, " "), "rename");
  }
  const hide = () => apply("is_hidden", !is_hidden, "hide");
  return h(
    "form.editor",
    { onsubmit: rename },
    input,
    h(
      "datalist",
      { id: "phrases" },
      topic.phrases.map((phrase) => h("option", phrase)),
    ),
    h("button", { id: "rename" }, "Rename"),
    h("button", { id: "hide", type: "button", onclick: hide }, is_hidden ? "Show again" : "Hide"),
  );
}

/** What is not saved yet, and how to save it. */
export function editsNotice(model, redraw) {
  const { names } = model;
  const edited = names.edited();
  // The mark makes spreadsheets read the file as UTF-8.
  const file = `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${names.csv()}`)}`;
  function undo(topics) {
    for (const topic of topics) names.undo(topic);
    redraw();
  }
  function askToDiscard({ target }) {
    const keep = h("button", { id: "keep", onclick: redraw }, "Keep them");
    const all = `Discard ${counted(edited.length, "change")}?`;
    target.replaceWith(keep, h("button", { id: "discard-all", onclick: () => undo(edited) }, all));
    keep.focus();
  }
  const change = (topic) =>
    h("li", changeOf(topic, names.of(topic)), " ", h("button", { onclick: () => undo([topic]) }, "Undo"));
  const folder = workspaceFolder();
  return [
    edited.length > 0 &&
      h(
        "div.edits",
        h(
          "p",
          `You have changed ${counted(edited.length, "topic")}, in this ${names.isStored ? "browser" : "tab"} only. `,
          `To keep that, save the names and${folder ? "" : ", in the workspace's folder,"} run `,
          h("code", `sparklda name ${quoted(folder + model.path)} --file names.csv`),
        ),
        h("a.button", { href: file, download: "names.csv" }, "Save names.csv"),
        h("button", { id: "discard", onclick: askToDiscard }, "Discard"),
        h("details.on-request", h("summary", "The changes"), h("ul", edited.map(change))),
      ),
    strandedNotice(names, redraw),
  ];
}

function changeOf(topic, { name, is_hidden }) {
  const shown = is_hidden === topic.is_hidden ? "" : is_hidden ? " (hidden)" : " (shown again)";
  return [own(topic.name), name !== topic.name && [" → ", own(name)], shown];
}

function strandedNotice(names, redraw) {
  const stranded = names.stranded();
  function forget() {
    for (const [key] of stranded) names.keep(key, null);
    redraw();
  }
  const listed = stranded.map(([, { value }]) => own(value));
  return (
    stranded.length > 0 &&
    h(
      "div.edits",
      h("p", "You gave these names to topics that the model no longer has: ", joined(listed, ", ")),
      h("button", { onclick: forget }, "Forget them"),
    )
  );
}

/** The file holds no path. Where it still lies in its workspace, the browser knows it. */
function workspaceFolder() {
  const folder = /^file:\/\/(\/.*\/)reports\/index\.html(?:[?#]|$)/.exec(location.href)?.[1] ?? "";
  return decodeURIComponent(folder).replace(/^\/(?=[A-Z]:)/, "");
}

const quoted = (path) => (/^[\w/.:@%+=,-]+$/.test(path) ? path : `'${path.replaceAll("'", `'"'"'`)}'`);
