/* The pane beside a tree: one value in full, and the form that changes it. */
/* global ask, make, button, fill, count, byteSize, plain, fromBase64, isContainer, valueSpan,
   pictureOf, causeOf, latestOnly, say, stepOf, Refusal */
/* exported Detail, pointerOf */

const KINDS = {
  text: ["Text"],
  i64: ["Integer (i64)", "a whole number from -9223372036854775808 to 9223372036854775807"],
  u64: ["Unsigned (u64)", "a whole number from 0 to 18446744073709551615"],
  f64: ["Float (f64)", "a number that a float can hold, such as 1.5"],
  bool: ["True or false"],
  bytes: ["Bytes, in hex"],
  json: ["Any value, as JSON"],
};

const MOST_IN_HEX = 16384;

/* A text box with more is slow to lay out, so it is made only on request. */
const MOST_UNASKED = 16384;

const toHex = bytes => Array.from(bytes, byte => byte.toString(16).padStart(2, "0")).join(" ");

function fromHex(text) {
  const digits = text.replace(/\s/g, "");
  if (/[^0-9a-f]/i.test(digits) || digits.length % 2)
    throw new RangeError("Type pairs of hex digits.");
  return btoa(digits.replace(/../g, pair => String.fromCharCode(parseInt(pair, 16))));
}

/* The members of an `edit` request for what was typed. A number is passed on as its digits. */
function editFor(kind, text) {
  if (kind == "text") return { json: JSON.stringify(text) };
  if (kind == "bytes") return { json: JSON.stringify({ $bytes: fromHex(text) }) };
  if (kind == "bool" && !/^\s*(true|false)\s*$/.test(text))
    throw new RangeError("Type true or false.");
  return KINDS[kind][1] ? { json: text, kind } : { json: text };
}

/* The kind and the text that the form starts with; null if the value cannot be shown whole. */
function draftOf({ row, whole, json }) {
  if (row.kind == "bytes")
    return row.size <= MOST_IN_HEX ? ["bytes", toHex(fromBase64(whole.$bytes))] : null;
  if (row.kind == "text" && !json) return null;
  if (row.kind == "text") {
    /* A text box would turn a CR into an LF, and hide other such characters. */
    const flat = whole.replace(/[\n\t]/g, "");
    return plain(flat, Infinity) == flat ? ["text", whole] : ["json", plain(json, Infinity)];
  }
  if (isContainer(row)) return json ? ["json", json] : null;
  return [row.kind in KINDS ? row.kind : "json", json ?? row.text];
}

function pointerOf(node) {
  if (!node.parent) return "";
  if (!node.row) return pointerOf(node.parent);
  return pointerOf(node.parent) + stepOf(node.row, node.path.at(-1));
}

/* Only a fault in what was typed is answered with what to type. */
function adviceFor(error, kind) {
  if (error.status == "no_memory") return "There is not enough memory for this edit.";
  const isMistyped = ["invalid", "damaged"].includes(error.status) && error.reason != "name_taken";
  return isMistyped && KINDS[kind][1] ? `Type ${KINDS[kind][1]}, or choose another kind.`
    : causeOf(error);
}

function whyNotJson({ inexact }) {
  return inexact
    ? "It cannot be edited as JSON, which would change the kind or the value of something in it."
    : "It is too large to edit as JSON.";
}

class Detail {
  /* `editor` can `replace`, `add` and `remove`. With none, the value is only shown. */
  constructor(element, { editor, onLeave }) {
    Object.assign(this, { element, editor, onLeave, turn: latestOnly() });
    element.onkeydown = event => { if (event.key == "Escape") onLeave(); };
  }

  /* Whether the form holds something that is typed but not applied. */
  get hasDraft() {
    return Boolean(this.draft?.isChanged());
  }

  /* Resolves to false if the draft is refused. */
  async applyDraft() {
    return !this.hasDraft || this.draft.apply();
  }

  dropDraft() {
    if (this.hasDraft && !this.draft.applying)
      say(`What you typed at ${this.draft.at} was not applied.`);
    this.draft = null;
  }

  show(source, node) {
    this.dropDraft();
    this.drawn = this.draw(source, node);
  }

  async focus() {
    await this.drawn;
    const field = this.element.querySelector("textarea, button");
    field?.focus();
    if (field?.rows == 1) field.select();
  }

  async draw(source, node) {
    const isLatest = this.turn();
    const heading = make("h3.pointer", {}, plain(pointerOf(node)) || "The whole value");
    if (!node.row) {
      fill(this.element, heading, make("p.hint", {}, `Positions ${node.from} to ${node.to - 1}`));
      return;
    }
    const place = await ask("place", { ...source, path: node.path });
    const picture = await pictureOf(place.whole, "These bytes as a picture");
    if (!isLatest()) return;
    const { row } = place, draft = draftOf(place);
    const extent = isContainer(row) ? count(row.count, row.kind == "array" ? "item" : "member")
      : row.size > 0 && byteSize(row.size);
    const body = make("div.body");
    const showForm = () => fill(body, this.replacer(node, draft));
    if (!draft) {
      fill(body, this.notWhole(node, place));
    } else if (isContainer(row) && draft[1].length > MOST_UNASKED) {
      fill(body, button(".as-json", () => showForm().querySelector("textarea").focus(),
        this.editor ? "Edit as JSON…" : "Show as JSON"));
    } else {
      showForm();
    }
    fill(this.element, heading, make("p.hint", {}, row.kind, extent && `, ${extent}`), picture,
      body, this.editor && this.structure(node, row, body));
  }

  /* The buttons that add to a container, and that take a value out of one. */
  structure(node, row, body) {
    const isObject = row.kind == "object";
    const add = button(".add", () => {
      this.dropDraft();
      const name = isObject ? make("input", { "aria-label": "Name", placeholder: "Name" }) : null;
      fill(body, this.form(node, ["json", ""], change => this.editor.add(node, name?.value, change),
        { name, action: "Add" }));
      add.remove();
      (name || body.querySelector("textarea")).focus();
    }, isObject ? "Add a member…" : "Add an item…");
    const remove = button(".remove", async () => {
      remove.disabled = true;
      this.draft = null;
      await this.editor.remove(node).finally(() => { remove.disabled = false; });
    }, "Remove");
    return make("div.actions.structure", {}, isContainer(row) && add, node.parent && remove);
  }

  replacer(node, draft) {
    return this.form(node, draft, change => this.editor.replace(node, change));
  }

  notWhole(node, place) {
    const { row, whole } = place;
    if (isContainer(row))
      return make("p.hint", {}, this.editor && whyNotJson(place), " Choose a value inside it.");
    const start = whole?.$bytes && `${toHex(fromBase64(whole.$bytes.slice(0, 128)))} …`;
    return [
      make("p.start", {}, start ? make("span.value", {}, start) : valueSpan(row)),
      make("p.hint", {}, "It is too long to show in full.",
        this.editor && " What you type replaces it."),
      this.editor && this.replacer(node, [row.kind, ""]),
    ];
  }

  /* `submit` gets the members of an `edit` request. A form that adds has its own `action`. */
  form(node, [kind, text], submit, { name, action } = {}) {
    const lines = text.slice(0, 2000).split("\n")
      .reduce((sum, line) => sum + 1 + (line.length / 40 | 0), 0);
    const field = make("textarea",
      { "aria-label": "Value", spellcheck: false, autocomplete: "off", rows: Math.min(lines, 12) });
    field.value = text;
    field.readOnly = !this.editor;
    if (field.readOnly) return field;

    const kinds = make("select", { "aria-label": "Kind" },
      Object.entries(KINDS).map(([value, [label]]) => make("option", { value }, label)));
    kinds.value = kind;
    const problem = make("p.problem", { id: "edit-problem", role: "alert" });
    const isChanged = () => kinds.value != kind || field.value != text || Boolean(name?.value);
    const attempt = async () => {
      field.readOnly = true;
      try {
        if (action || isChanged()) await submit(editFor(kinds.value, field.value));
        else this.onLeave();
        return true;
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof RangeError)) throw error;
        const faulty = error.reason == "name_taken" ? name : field;
        fill(problem, adviceFor(error, kinds.value));
        for (const each of [field, name]) each?.removeAttribute("aria-invalid");
        faulty.setAttribute("aria-invalid", true);
        faulty.setAttribute("aria-describedby", problem.id);
        faulty.focus();
        return false;
      } finally {
        field.removeAttribute("readonly");
      }
    };
    const draft = this.draft = { at: plain(pointerOf(node)) || "the top", isChanged };
    /* Until the edit is made, a second Enter would make it again. */
    const apply = draft.apply = () => {
      draft.applying = draft.applying ?? attempt().finally(() => { draft.applying = null; });
      return draft.applying;
    };
    const onEnter = then => event => {
      if (event.key != "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      then();
    };
    field.onkeydown = onEnter(apply);
    if (name) name.onkeydown = onEnter(() => field.focus());
    if (action) field.placeholder = "Value";
    return make("div.editor", {}, name, field, problem,
      make("div.actions", {}, kinds, button(".primary", apply, action ?? "Apply")),
      make("p.hint.keys", {}, "Enter applies, Shift+Enter breaks a line, and Esc goes back."));
  }
}
