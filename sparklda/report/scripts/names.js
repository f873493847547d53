import { largestFirst, totalShare } from "./numbers.js";

// A spreadsheet would run such a cell as a formula. `sparklda name --file` takes the apostrophe off again.
const FORMULA = /^'*[=+\-@\t\r]/;
const FIELDS = ["name", "is_hidden", "subject"];

/**
 * Topics' names, subjects and hidden flags, with the reader's edits, which the browser keeps for this file.
 * Each edit is an item of its own, so that two tabs cannot overwrite each other's.
 */
export class Names {
  constructor(model) {
    this.model = model;
    this.prefix = `sparklda ${JSON.stringify([location.pathname, model.path])} `;
    this.edits = new Map();
    this.isStored = true;
    this.read();
    for (const topic of model.topics) {
      for (const field of FIELDS) this.settle(topic, field);
    }
  }

  read() {
    this.withStorage((storage) => {
      const keys = Object.keys(storage).filter((key) => key.startsWith(this.prefix));
      this.edits = new Map(keys.map((key) => [key.slice(this.prefix.length), JSON.parse(storage[key])]));
    });
  }

  /** An edit is past once the model has changed after it, unless only to take an earlier edit of the reader's. */
  settle(topic, field) {
    const edit = this.edits.get(editKey(topic, field));
    const since = topic.changed_at[field].filter((time) => time > edit?.at);
    if (!since.length) return;
    const isAhead = since.length === 1 && topic[field] !== edit.value && edit.earlier.includes(topic[field]);
    this.keep(editKey(topic, field), isAhead ? { ...edit, at: since[0], earlier: [] } : null);
  }

  of(topic) {
    const value = (field) => this.edits.get(editKey(topic, field))?.value ?? topic[field];
    return { name: value("name"), is_hidden: value("is_hidden"), subject: value("subject") };
  }

  edit(topic, field, value) {
    this.read();
    const last = this.edits.get(editKey(topic, field));
    const earlier = last ? [...new Set([...last.earlier, last.value])] : [];
    this.keep(editKey(topic, field), { value, at: Date.now(), earlier });
  }

  keep(key, edit) {
    if (edit) this.edits.set(key, edit);
    else this.edits.delete(key);
    this.withStorage((storage) =>
      edit ? storage.setItem(this.prefix + key, JSON.stringify(edit)) : storage.removeItem(this.prefix + key),
    );
  }

  undo(topic) {
    for (const field of FIELDS) this.keep(editKey(topic, field), null);
  }

  edited() {
    return this.model.topics.filter((topic) =>
      FIELDS.some((field) => this.of(topic)[field] !== topic[field]),
    );
  }

  /** The keys and the names of edits to topics that the model has lost since, by being trained again. */
  stranded() {
    const known = new Set(this.model.topics.map((topic) => editKey(topic, "name")));
    return [...this.edits].filter(([key]) => key.endsWith(" name") && !known.has(key));
  }

  /** Shown topics that have one name are one theme. The largest comes first. */
  themes() {
    const shown = this.model.topics.filter((topic) => !this.of(topic).is_hidden);
    return grouped(largestFirst(shown), (topic) => this.of(topic).name);
  }

  /** Each has its `topics` and its `themes`, largest first. Those of general words come last. */
  subjects({ withHidden = false } = {}) {
    const shown = this.model.topics.filter((topic) => withHidden || !this.of(topic).is_hidden);
    const subjects = grouped(largestFirst(shown), (topic) => this.of(topic).subject).map((subject) => ({
      ...subject,
      themes: grouped(subject.topics, (topic) => this.of(topic).name),
      isGeneral: subject.topics.every(({ is_filler }) => is_filler),
    }));
    return largestFirst(subjects, ({ share, isGeneral }) => share - isGeneral);
  }

  /** The topics that have this one's name, and are hidden if it is. */
  themeOf(topic) {
    const { name, is_hidden } = this.of(topic);
    const isAlike = (other) => other.name === name && other.is_hidden === is_hidden;
    const topics = largestFirst(this.model.topics.filter((other) => isAlike(this.of(other))));
    return { name, topics, share: totalShare(topics) };
  }

  csv() {
    const cell = (text) => `"${(FORMULA.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
    const isMoved = this.model.topics.some((topic) => this.of(topic).subject !== topic.subject);
    const rows = this.edited().map((topic) => {
      const { name, is_hidden, subject } = this.of(topic);
      // An empty name asks for the automatic one, which a private page may have replaced.
      const given = name === topic.automatic_name ? "" : name;
      return [
        topic.topic_uid,
        topic.topic,
        cell(given),
        is_hidden,
        cell(topic.words.slice(0, 10).join(" ")),
        ...(isMoved ? [cell(subject)] : []),
      ];
    });
    return [`topic_uid,topic,name,is_hidden,words${isMoved ? ",subject" : ""}`, ...rows, ""].join("\r\n");
  }

  withStorage(use) {
    try {
      if (this.isStored) use(localStorage);
    } catch {
      // A sandboxed frame refuses storage. Edits then last as long as the tab.
      this.isStored = false;
    }
  }
}

function grouped(topics, nameOf) {
  const byName = new Map(topics.map((topic) => [nameOf(topic), []]));
  for (const topic of topics) byName.get(nameOf(topic)).push(topic);
  return largestFirst([...byName].map(([name, topics]) => ({ name, topics, share: totalShare(topics) })));
}

const editKey = (topic, field) => `${topic.topic_uid} ${field}`;
