/* The pane beside a tree: one value in full, and the form that changes it. */
/* global ask, make, button, fill, count, byteSize, plain, fromBase64, isContainer, valueSpan,
   pictureOf, causeOf, latestOnly, Refusal */
/* exported Detail */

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
  const key = node.row.key ?? String(node.path.at(-1));
  return `${pointerOf(node.parent)}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

class Detail {
  /* With no `onEdit` the value is only shown. */
  constructor(element, { onEdit, onLeave }) {
    Object.assign(this, { element, onEdit, turn: latestOnly() });
    element.onkeydown = event => { if (event.key == "Escape") onLeave(); };
  }

  show(source, node) {
    this.drawn = this.draw(source, node);
  }

  async focus() {
    await this.drawn;
    const field = this.element.querySelector("textarea");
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
    fill(this.element, heading, make("p.hint", {}, row.kind, extent && `, ${extent}`), picture,
      draft ? this.form(node, draft) : this.tooLarge(node, place));
  }

  tooLarge(node, { row, whole }) {
    if (isContainer(row))
      return make("p.hint", {}, "Choose a value inside it.");
    const start = whole?.$bytes && `${toHex(fromBase64(whole.$bytes.slice(0, 128)))} …`;
    return [
      make("p.start", {}, start ? make("span.value", {}, start) : valueSpan(row)),
      make("p.hint", {}, "It is too long to show in full.",
        this.onEdit && " What you type replaces it."),
      this.onEdit && this.form(node, [row.kind, ""]),
    ];
  }

  form(node, [kind, text]) {
    const lines = text.slice(0, 2000).split("\n")
      .reduce((sum, line) => sum + 1 + (line.length / 40 | 0), 0);
    const field = make("textarea",
      { "aria-label": "Value", spellcheck: false, autocomplete: "off", rows: Math.min(lines, 12) });
    field.value = text;
    field.readOnly = !this.onEdit;
    if (field.readOnly) return field;

    const kinds = make("select", { "aria-label": "Kind" },
      Object.entries(KINDS).map(([value, [label]]) => make("option", { value }, label)));
    kinds.value = kind;
    const problem = make("p.problem", { id: "edit-problem", role: "alert" });
    const apply = async () => {
      /* Until the edit is made, a second Enter would make it again. */
      if (field.readOnly) return;
      field.readOnly = true;
      try {
        const isSame = kinds.value == kind && field.value == text;
        await this.onEdit(node, isSame ? null : editFor(kinds.value, field.value));
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof RangeError)) throw error;
        const wanted = KINDS[kinds.value][1];
        fill(problem, wanted ? `Type ${wanted}, or choose another kind.` : causeOf(error));
        field.setAttribute("aria-invalid", true);
        field.setAttribute("aria-describedby", problem.id);
        field.focus();
      } finally {
        field.removeAttribute("readonly");
      }
    };
    field.onkeydown = event => {
      if (event.key != "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      apply();
    };
    return make("div.editor", {}, field, problem,
      make("div.actions", {}, kinds, button(".primary", apply, "Apply")),
      make("p.hint.keys", {}, "Enter applies, Shift+Enter breaks a line, and Esc goes back."));
  }
}
