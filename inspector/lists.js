/* The views that are lists of places: search hits, differences and edits. */
/* global ask, make, button, fill, count, byteSize, plain, isContainer, valueSpan, latestOnly */
/* exported listTurn, buttonList, addButtons, pagedList, drawDifferences, drawEdits */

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

/* One side of a difference, with whatever it takes to tell it from the `other`. */
function contrast(row, other) {
  const isNumber = ({ kind }) => /64$/.test(kind);
  const hint = text => [" ", make("span.hint", {}, text)];
  if (row.hex === undefined) {
    return [isContainer(row) && row.text ? make("span.value", {}, plain(row.text)) : valueSpan(row),
      ...isNumber(row) && isNumber(other) && row.kind != other.kind ? hint(row.kind) : []];
  }
  if (isNumber(row)) return [valueSpan(row), ...hint(row.hex)];
  const isCut = row.start + (row.hex.length + 1) / 3 < row.size;
  return [make("span.value", {}, row.hex || "ends", isCut && " …"),
    ...hint(`at byte ${row.start.toLocaleString("en")} of ${byteSize(row.size)}`)];
}

function differenceList(first, verb, request, labels, go) {
  const half = (tag, label, row, other) =>
    make(tag, {}, make("span.label", {}, label), " ", contrast(row, other));
  return pagedList("Differences", first, from => ask(verb, { ...request, from }), row =>
    button(".difference", () => go(row),
      make("span.pointer", {}, plain(row.at) || "The whole value"), " ",
      half("span.from", labels[0], row.from, row.to), " ",
      half("span.to", labels[1], row.to, row.from)));
}

const LINEAGES = {
  same: ["A = B", "They are the same write", ""],
  ahead: ["B → A", "A descends from B", "A is the later copy, and carries on from B."],
  behind: ["A → B", "B descends from A", "B is the later copy, and carries on from A."],
  diverged: ["A ≠ B", "They have diverged", "Neither records the other as an ancestor. Keep both."],
  unknown: ["A ? B", "Their lineage is unknown", "At least one of them records no ancestry."],
};

/* In these, `goTo()` of page.js shows a place in the tree. */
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
      `${first.total ? count(first.total, "difference") : "The values are the same"}${edited}`,
      !first.total && !first.same_meta && ", but what is under Meta differs"),
    first.total > 0 && differenceList(first, "compare", {}, ["A", "B"],
      row => goTo(row.to.kind == "nothing" ? 0 : 1, row.at)));
}

async function drawEdits(panel, { side }, goTo) {
  const isLatest = listTurn();
  const first = await ask("edits", { side });
  if (!isLatest()) return;
  fill(panel,
    make("p.note", {}, first.total
      ? `${count(first.total, "change")} since the file was opened`
      : "Nothing is changed. Choose a value under Values to change it."),
    first.total > 0 &&
      differenceList(first, "edits", { side }, ["was", "now"],
        row => goTo(side, row.at, { after: row.edit + 1 })));
}
