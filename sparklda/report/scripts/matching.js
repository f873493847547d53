import { h } from "./dom.js";

// These scripts join words, or words and particles, without a space. So a word of theirs matches anywhere.
const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];
const UNSPACED = new RegExp(`[ー${UNSPACED_SCRIPTS.map((name) => `\\p{sc=${name}}`).join("")}]`, "u");
const SPACED_LETTER = `(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}]`;
const INSIDE_WORD = new RegExp(`(?<=${SPACED_LETTER})(?=${SPACED_LETTER})`, "uy");
// A model's words go without stress marks, Hebrew and Arabic vowels, and the Arabic stretch.
const ORNAMENTS = "[\\u0301\\u0591-\\u05c7\\u064b-\\u065f\\u0640]*";
const ALIKE = ["'’‘ʼʻ`", "iİ", "ıI", "её", "اأإآ"];
// Letters that people type without their stroke, or as two. Unicode does not take these apart.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ħ: "h", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
const ACCENTED = new Map();
for (const [first, last] of [
  [0xc0, 0x24f],
  [0x386, 0x3ce],
  [0x1e00, 0x1eff],
]) {
  for (let code = first; code <= last; code++) {
    const [letter, plain] = [String.fromCharCode(code), unaccented(String.fromCharCode(code))];
    ACCENTED.set(plain, (ACCENTED.get(plain) ?? "") + letter);
  }
}
const SENTENCE_END = /[.!?؟।]\s+|[。\n]+/g;

/** In lower case. Only Latin and Greek lose their marks, which in other scripts make other letters. */
export function unaccented(text) {
  const bare = text.normalize("NFD").replace(/(?<=[\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu, "");
  return [...bare.normalize().toLowerCase()].map((letter) => PLAIN[letter] ?? letter).join("");
}

function looseSource(word) {
  const one = (letter) =>
    ACCENTED.has(letter) ? `[${letter}${ACCENTED.get(letter)}]\\p{M}*` : letterSource(letter);
  const two = (pair) => `(?:${[...pair].map(one).join("")}|[${ACCENTED.get(pair)}])`;
  const parts = unaccented(word).match(/ss|ae|oe|th|./gsu);
  return parts.map((part) => ([...part].length > 1 ? two(part) : one(part))).join("");
}

function letterSource(letter) {
  if (letter === " ") return "[\\s_\\p{Pd}]*";
  const alike = ALIKE.find((letters) => letters.includes(letter));
  const source = alike ? `[${alike}]` : letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
  return /[\u0400-\u06ff]/.test(letter) ? source + ORNAMENTS : source;
}

/** Finds any of the words, whole and in any case. A model joins a phrase with "_". `isLoose` ignores accents. */
export class Words {
  constructor(words, { isLoose = false } = {}) {
    const longestFirst = words
      .filter((word) => /[^\s_\p{Pd}]/u.test(word))
      .sort((a, b) => b.length - a.length);
    const sourceOf = isLoose ? looseSource : (word) => [...word].map(letterSource).join("");
    const sources = longestFirst.map((word) => sourceOf(word.replace(/[\s_\p{Pd}]+/gu, " ").trim()));
    this.pattern = new RegExp(sources.join("|") || "(?!)", "giu");
    this.whole = new RegExp(`^(?:${this.pattern.source})$`, "iu");
  }

  /** The start and the end of each match. A lookbehind in the pattern would slow the scan. */
  spans(text, most = Infinity) {
    const spans = [];
    this.pattern.lastIndex = 0;
    for (let match; spans.length < most && (match = this.pattern.exec(text));) {
      const [start, end] = [match.index, this.pattern.lastIndex];
      if (isEdge(text, start) && isEdge(text, end)) spans.push([start, end]);
      else this.pattern.lastIndex = start + (text.codePointAt(start) > 0xffff ? 2 : 1);
    }
    return spans;
  }

  isIn(text) {
    return Boolean(text) && this.spans(text, 1).length > 0;
  }

  marked(text, attributes = {}) {
    const parts = [];
    let from = 0;
    for (const [start, end] of this.spans(text)) {
      parts.push(text.slice(from, start), h("mark", attributes, text.slice(start, end)));
      from = end;
    }
    return [...parts, text.slice(from)];
  }

  /** The stretch of the text with the most matches, marked. It starts with a sentence if it can. */
  excerpt(text, isCut) {
    const length = UNSPACED.test(text.slice(0, 40)) ? 140 : 320;
    const starts = this.spans(text).map(([start]) => start);
    const held = (from) => starts.filter((start) => start >= from && start < from + length - 40).length;
    const sentences = [...text.matchAll(SENTENCE_END)].map((stop) => stop.index + stop[0].length);
    const isShort = text.length <= length;
    // The opening says most about a document, so a later stretch must be clearly better.
    let from = isShort
      ? 0
      : sentences.reduce((best, next) => (held(next) > 1.5 * held(best) ? next : best), 0);
    if (!isShort && starts.length && !held(from)) from = edgeBefore(text, starts[0] - length / 4);
    const to = edgeBefore(text, from + length);
    return [
      from ? "… " : "",
      this.marked(text.slice(from, to).trim()),
      to < text.length || isCut ? " …" : "",
    ];
  }
}

function isEdge(text, place) {
  INSIDE_WORD.lastIndex = place;
  return !INSIDE_WORD.test(text);
}

/** A place to cut, at most 40 letters back, and never between the halves of a surrogate pair. */
function edgeBefore(text, place) {
  let edge = Math.min(place, text.length);
  while ((edge > place - 40 && !isEdge(text, edge)) || /[\udc00-\udfff]/.test(text[edge] ?? "")) edge--;
  return edge;
}
