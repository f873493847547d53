// The controls that rename and hide topics, and that save those edits.
import { h, joined, own } from "./dom.js";
import { counted } from "./numbers.js";
import { linkTo } from "./routes.js";

// What `sparklda name` accepts.
const LONGEST_NAME = 200;

/** For one topic, or for all of a theme. */
export function editor(model, topics, redraw) {
  const [topic] = topics;
  const { name, is_hidden, subject } = model.names.of(topic);
  const input = nameBox(name, "The topic's name", { placeholder: topic.automatic_name, list: "phrases" });
  function apply(field, value, control) {
    for (const each of topics) model.names.edit(each, field, value === "" ? each.automatic_name : value);
    redraw();
    document.getElementById(control).focus();
  }
  function rename(event) {
    event.preventDefault();
    apply("name", typedIn(input), "rename");
  }
  const hide = () => apply("is_hidden", !is_hidden, "hide");
  const subjects = new Set([
    ...model.names.subjects().map((each) => each.name),
    subject,
    topic.subject,
    name,
  ]);
  const option = (value) => h("option", { value, selected: value === subject }, value);
  const move = ({ target }) => apply("subject", target.value, "subject");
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
    h("label", "Subject ", h("select", { id: "subject", onchange: move }, [...subjects].map(option))),
  );
}

export function subjectEditor(model, { name }) {
  const input = nameBox(name, "The subject's name", { required: true });
  function rename(event) {
    event.preventDefault();
    const [typed, { names, topics }] = [typedIn(input) || name, model];
    for (const topic of topics.filter((each) => names.of(each).subject === name))
      names.edit(topic, "subject", typed);
    location.replace(linkTo({ subject: typed }));
  }
  return h("form.editor", { onsubmit: rename }, input, h("button", { id: "rename" }, "Rename"));
}

const nameBox = (value, label, more) =>
  h("input", { value, maxlength: LONGEST_NAME, dir: "auto", "aria-label": label, ...more });
const typedIn = (input) => input.value.trim().replace(/\s+/g, " ");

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

function changeOf(topic, { name, is_hidden, subject }) {
  const shown = is_hidden === topic.is_hidden ? "" : is_hidden ? " (hidden)" : " (shown again)";
  const moved = subject !== topic.subject && [", in ", own(subject)];
  return [own(topic.name), name !== topic.name && [" → ", own(name)], moved, shown];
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
