/* The views that are lists of places: search hits, differences, edits and sizes. */
/* global ask, make, button, fill, count, byteSize, plain, nameOf, isContainer, valueSpan,
   latestOnly */
/* exported pagedList, drawDifferences, drawEdits, drawSizes */

const listTurn = latestOnly();

/* A list of buttons that is one stop for Tab, with the arrow keys inside it. */
function buttonList(label) {
  const list = make("ul.list", { "aria-label": label });
  const buttons = () => [...list.querySelectorAll("button")];
  list.addEventListener("focusin", ({ target }) => {
    for (const each of buttons()) each.tabIndex = each == target ? 0 : -1;
  });
  list.onkeydown = event => {
    const all = buttons(), at = all.indexOf(event.target);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    all[to]?.focus();
  };
  return list;
}

function addButtons(list, buttons) {
  for (const each of buttons) {
    each.tabIndex = list.firstChild ? -1 : 0;
    list.append(make("li", {}, each));
  }
  return list;
}

/* The rows of the reply `first`, with a last button that gets more through `pageAt(from)`. */
function pagedList(label, first, pageAt, draw) {
  const list = buttonList(label);
  let shown = 0;
  const add = ({ rows, total }) => {
    const buttons = rows.map(draw);
    shown += rows.length;
    const more = button(".more", async () => {
      more.onclick = null;
      const added = add(await pageAt(shown));
      more.parentElement.remove();
      added[0]?.focus();
    }, `Show more (${(total - shown).toLocaleString("en")} left)`);
    addButtons(list, shown < total ? [...buttons, more] : buttons);
    return buttons;
  };
  add(first);
  return list;
}

function differenceList(first, verb, request, labels, go) {
  const half = (tag, label, row) => make(tag, {}, make("span.label", {}, label), " ",
    isContainer(row) && row.text ? make("span.value", {}, plain(row.text)) : valueSpan(row));
  return pagedList("Differences", first, from => ask(verb, { ...request, from }), row =>
    button(".difference", () => go(row),
      make("span.pointer", {}, plain(row.at) || "The whole value"), " ",
      half("span.from", labels[0], row.from), " ", half("span.to", labels[1], row.to)));
}

const LINEAGES = {
  same: ["A = B", "They are the same write", ""],
  ahead: ["B → A", "A descends from B", "A is the later copy, and carries on from B."],
  behind: ["A → B", "B descends from A", "B is the later copy, and carries on from A."],
  diverged: ["A ≠ B", "They have diverged", "Neither records the other as an ancestor. Keep both."],
  unknown: ["A ? B", "Their lineage is unknown", "At least one of them records no ancestry."],
};

/* In these, `goTo(side, pointer)` shows a place in the tree. */
async function drawDifferences(panel, saves, goTo) {
  const isLatest = listTurn();
  fill(panel, make("p.note", {}, "Comparing…"));
  const first = await ask("compare", {});
  if (!isLatest()) return;
  const [sign, title, meaning] = LINEAGES[first.lineage] ?? LINEAGES.unknown;
  const edited = saves.some(save => save.edits.length) ? ", with your edits" : "";
  fill(panel,
    make(`div.lineage.${first.lineage}`, {}, make("span.sign", { "aria-hidden": true }, sign),
      make("div", {}, make("h3", {}, title), make("p.hint", {}, meaning))),
    make("p.note", {},
      `${first.total ? count(first.total, "difference") : "The values are the same"}${edited}`),
    first.total > 0 && differenceList(first, "compare", {}, ["A", "B"],
      row => goTo(row.to.kind == "nothing" ? 0 : 1, row.at)));
}

async function drawEdits(panel, { side }, goTo) {
  const isLatest = listTurn();
  const first = await ask("edits", { side });
  if (!isLatest()) return;
  fill(panel,
    make("p.note", {}, first.total
      ? `${count(first.total, "place")} changed since the file was opened`
      : "Nothing is changed. Choose a value under Values to change it."),
    first.total > 0 &&
      differenceList(first, "edits", { side }, ["was", "now"], row => goTo(side, row.at)));
}

function sizeButton({ row, position, bytes }, total, onclick) {
  const share = bytes / total, bar = make("span");
  bar.style.width = `${100 * share}%`;
  return button(".part", onclick,
    make("span.what", {}, make("span.name", {}, nameOf(row, position)), " ", valueSpan(row)), " ",
    make("span.meter", {}, bar), make("span.amount", {}, byteSize(bytes)), " ",
    make("span.amount.hint", {}, share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`));
}

/* `steps` lead to the place, each with a `name` and a `position`. `reveal` goes to the tree. */
async function drawSizes(panel, save, reveal, steps = [], takesFocus = false) {
  const isLatest = listTurn();
  const codec = ["cbor", "fxsv"].includes(save.opened.codec) ? "cbor" : "json";
  const path = steps.map(step => step.position);
  if (!takesFocus) fill(panel, make("p.note", {}, "Measuring…"));
  const { rows, total, count: parts, packed } =
    await ask("measure", { side: save.side, path, codec });
  if (!isLatest()) return;

  const enter = to => drawSizes(panel, save, reveal, to, true);
  const open = ({ row, position }) => {
    if (packed) return reveal(path);
    return isContainer(row) && row.count
      ? enter([...steps, { name: nameOf(row, position), position }])
      : reveal([...path, position]);
  };
  const crumbs = [{ name: "The whole value" }, ...steps].map(({ name }, depth) =>
    button(".quiet", () => enter(steps.slice(0, depth)), name));
  crumbs.at(-1).setAttribute("aria-current", "location");
  const unit = codec == "cbor" ? "CBOR" : "compact JSON";
  const notes = [
    parts > 0 && `${byteSize(total)} as ${unit}, before any compression${
      save.edits.length ? " and your edits" : ""}.`,
    parts > rows.length && `These are the ${rows.length} largest of ${count(parts, "part")}.`,
    packed && (parts ? "The array is packed, and these are its columns."
      : "The array is packed, so its items have no sizes of their own."),
    !packed && !parts && "It has no parts.",
  ];
  const list = addButtons(buttonList("Parts, largest first"),
    rows.map(part => sizeButton(part, total || 1, () => open(part))));
  list.addEventListener("keydown", ({ key }) => {
    if ((key == "ArrowLeft" || key == "Backspace") && steps.length) enter(steps.slice(0, -1));
  });
  fill(panel, make("nav.crumbs", { "aria-label": "Place" }, crumbs),
    make("p.note", {}, notes.filter(Boolean).join(" ")), list);
  if (takesFocus) (list.querySelector("button") ?? crumbs.at(-1)).focus();
}
