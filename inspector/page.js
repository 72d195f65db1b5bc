/* The page as a whole: which saves are open, which view is on show, and files in and out. */
/* global $, ask, make, button, fill, count, plain, say, confirmed, causeOf, drawCard,
   drawDifferences, drawEdits, drawSizes, Browser, Search, Refusal */

/*
 * Saves A and B. One that has been tried has `opened` or a `problem`. `edits` are as Browser
 * tells of them, and `isKept` says that the last of them is in a download.
 */
const saves = [null, null];
let view = "values", shownSide = 0;

const values = new Browser($("tree"), $("detail"), (side, edit) =>
  setEdits(saves[side], [...saves[side].edits, edit]));
const meta = new Browser($("meta-tree"), $("meta-detail"));
const search = new Search(goTo);
const tabs = [...$("tabs").children];

const viewOf = tab => tab.getAttribute("aria-controls");
const hasDraft = save => values.save == save && values.detail.hasDraft;
const isUnsaved = save => save && (save.edits.length > 0 && !save.isKept || hasDraft(save));

/* Views */

async function showValues(save) {
  const isNew = values.save != save;
  await Promise.all([values.show(save, false), isNew && search.renew(save.side)]);
}

/* A card that is put back loses the focus, so only a change moves any. */
function placeCards() {
  const cards = saves.filter(Boolean).map(save => save.card), placed = [...$("cards").children];
  if (cards.length != placed.length || cards.some((card, i) => card != placed[i]))
    fill($("cards"), cards);
}

async function show(newView = view, side = shownSide) {
  const open = saves.filter(save => save?.opened), isPair = open.length == 2;
  const save = saves[side]?.opened ? saves[side] : open[0];
  view = newView == "differences" && !isPair ? "values" : newView;
  shownSide = save?.side ?? 0;

  placeCards();
  $("welcome").hidden = saves.some(Boolean);
  $("compare").hidden = !saves.some(Boolean);
  $("workspace").hidden = !save;
  $("tab-differences").hidden = !isPair;
  $("sides").hidden = !isPair || view == "differences";
  $("sides").querySelectorAll("input")[shownSide].checked = true;
  for (const tab of tabs) {
    const isShown = viewOf(tab) == view;
    tab.setAttribute("aria-selected", isShown);
    tab.tabIndex = isShown ? 0 : -1;
    $(viewOf(tab)).hidden = !isShown;
  }
  const draw = {
    differences: () => drawDifferences($("differences"), saves, goTo),
    values: () => showValues(save),
    sizes: () => drawSizes($("sizes"), save, goTo),
    meta: () => meta.show(save, true),
    edits: () => drawEdits($("edits"), save, goTo),
  };
  if (save) await draw[view]();
}

/* Where a place is after `edits`, which may have moved the items of arrays; null if removed. */
function follow(pointer, edits) {
  let moved = pointer;
  for (const { array, path } of edits) {
    if (array === undefined || !moved.startsWith(`${array}/`)) continue;
    const [index, ...rest] = moved.slice(array.length + 1).split("/");
    if (index == path.at(-1)) return null;
    if (index > path.at(-1)) moved = [array, index - 1, ...rest].join("/");
  }
  return moved;
}

/* Show a place in a tree. `pointer` is as it was `after` that many edits, or by default is now. */
async function goTo(side, pointer, { after = Infinity, meta: isMeta } = {}) {
  const now = isMeta ? pointer : follow(pointer, saves[side].edits.slice(after));
  const { path, found } =
    now === null ? {} : await ask("locate", { side, meta: isMeta, pointer: now });
  if (!found) say(`${plain(pointer)} is no longer there.`);
  if (!path) return;
  await show(isMeta ? "meta" : "values", side);
  await (isMeta ? meta : values).tree.reveal(path);
}

/* Edits */

async function setEdits(save, edits) {
  say(edits.length > save.edits.length ? "Changed. Download the save to keep it." : "Undone.");
  Object.assign(save, { edits, isKept: false });
  const hadFocus = save.footer.contains(document.activeElement);
  fill(save.footer, edits.length > 0 && [
    make("span", {}, count(edits.length, "edit")),
    button(".undo", () => undo(save), "Undo"),
    button(".primary.download", () => download(save), "Download"),
    make("p.problem", { role: "alert" }),
  ]);
  if (hadFocus) (save.footer.querySelector("button") ?? save.card).focus();
  if (values.save == save) await search.renew(save.side);
}

async function undo(save) {
  const { path } = save.edits.at(-1), undone = ask("undo", { side: save.side });
  values.forget();
  await Promise.all([undone, setEdits(save, save.edits.slice(0, -1)), show(view, save.side)]);
  if (values.save == save) await values.tree.reveal(path, false);
}

async function write(save) {
  try {
    return await ask("write", { side: save.side });
  } catch (error) {
    if (error.reason != "lossy") throw error;
    const isWanted = await confirmed("The new file will differ in other ways too",
      "Download anyway",
      make("p", {}, "It will hold what was read, and not all that the old file had:"),
      make("ul", {}, save.opened.warnings.map(warning => make("li", {}, plain(warning)))));
    return isWanted ? ask("write", { side: save.side, lossy: true }) : null;
  }
}

async function download(save) {
  if (hasDraft(save) && !await values.detail.applyDraft()) {
    await show("values", save.side);
    say("Nothing was downloaded: what you typed cannot be applied.");
    await values.detail.focus();
    return;
  }
  const problem = fill(save.footer.querySelector(".problem")), { edits } = save;
  say("Writing…");
  try {
    const written = await write(save);
    say(written ? `Downloaded ${plain(save.file.name)}.` : "");
    if (!written) return;
    URL.revokeObjectURL(save.address);
    const address = URL.createObjectURL(written.output);
    make("a", { href: address, download: save.file.name }).click();
    Object.assign(save, { address, isKept: save.edits == edits });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say("");
    fill(problem, `The save cannot be written: ${causeOf(error)}`);
  }
}

/* Files */

async function mayDiscard(sides) {
  const names = sides.map(side => saves[side]).filter(isUnsaved).map(save => plain(save.file.name));
  return names.length == 0 || confirmed("Discard your edits?", "Discard",
    make("p", {}, `You have not downloaded your edits to ${names.join(" and ")}.`));
}

function discard(side) {
  URL.revokeObjectURL(saves[side]?.address);
  saves[side] = null;
  return ask("close", { side });
}

async function closeSave(save) {
  if (!await mayDiscard([save.side])) return;
  await Promise.all([discard(save.side), show()]);
  say(`Closed ${plain(save.file.name)}.`);
  $("open").focus();
}

/* A file that is refused as an envelope has `isJson` in its problem if it opens without. */
async function attempt({ side, file }, key, isPlain) {
  const open = asPlain => ask("open", { side, key_size: key.size, plain: asPlain }, key, file);
  try {
    return { opened: await open(isPlain), rightKey: key };
  } catch (problem) {
    const mayBeJson = !isPlain && saves[side]?.file == file && problem.reason != "wrong_key";
    const isJson = mayBeJson && await open(true).then(() => true, () => false);
    return { problem: Object.assign(problem, { isJson }), rightKey: isJson ? key : undefined };
  }
}

const reopenPlainly = save => openSave(save.side, save.file, save.rightKey, true);

/* With no `key`, that of the other save is tried, since two saves of a game share one. */
async function openSave(side, file, key, isPlain) {
  const save = { side, file, key, edits: [], footer: make("div.footer") };
  save.card = make("section.card.box", { tabindex: -1, "data-side": side });
  const actions = {
    close: () => closeSave(save),
    unlock: given => openSave(side, file, given),
    readPlainly: async () => await mayDiscard([side]) && reopenPlainly(save),
  };
  saves[side] = save;
  drawCard(save, actions);
  const opening = attempt(save, key ?? saves[1 - side]?.rightKey ?? new Blob(), isPlain);
  say(`Opening ${plain(file.name)}…`);
  show();
  Object.assign(save, await opening);
  if (saves[side] != save) return;
  await drawCard(save, actions);

  const other = saves[1 - side];
  if (key && save.opened && other?.problem?.reason == "wrong_key")
    await openSave(other.side, other.file);
  /* Two files of one envelope can be compared only if both are read in one way. */
  const pair = saves.filter(each => each?.opened?.envelope);
  const enveloped = pair.filter(({ opened }) => opened.codec == opened.envelope);
  if (pair.length == 2 && pair[0].opened.envelope == pair[1].opened.envelope &&
      enveloped.length == 1 && !isUnsaved(enveloped[0])) {
    await reopenPlainly(enveloped[0]);
    return;
  }
  await show(saves[1 - side]?.opened ? "differences" : "values", side);
  say(save.opened ? `Opened ${plain(file.name)}.` : "");
  (document.querySelector(".sealed input") ?? save.card).focus();
}

/* Two files take both sides, and one takes `side`. */
async function take(files, side) {
  fill($("trouble"), files.length > 2 && "Drop one save, or two to compare.");
  if (files.length == 0 || files.length > 2) return;
  const sides = files.length == 2 ? [0, 1] : [side];
  if (!await mayDiscard(sides)) return;
  sides.forEach(discard);
  await Promise.all(sides.map((each, i) => openSave(each, files[i])));
}

const spareSide = () => saves[0] ? 1 : 0;
let chosenSide = 0;

function choose(side) {
  chosenSide = side;
  $("files").click();
}

$("choose").onclick = () => choose(0);
$("open").onclick = () => choose(saves[1] && !saves[0] ? 1 : 0);
$("compare").onclick = () => choose(spareSide());
$("files").onchange = () => {
  take([...$("files").files], chosenSide);
  $("files").value = "";
};

/* A file that is dropped on a card replaces that save. */
function markTarget(target) {
  document.querySelector(".target")?.classList.remove("target");
  target?.classList.add("target");
}

document.ondragover = event => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  markTarget(event.target.closest?.(".card") ?? document.body);
};
document.ondragleave = () => markTarget(null);
document.ondrop = event => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  markTarget(null);
  const side = event.target.closest?.(".card")?.dataset.side ?? spareSide();
  take([...event.dataTransfer.files], Number(side));
};

/* Keys */

for (const tab of tabs) tab.onclick = () => show(viewOf(tab));
$("tabs").onkeydown = event => {
  const shown = tabs.filter(tab => !tab.hidden), at = shown.indexOf(event.target);
  const to = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  const tab = shown.at(to % shown.length);
  tab.focus();
  tab.click();
};
$("sides").onchange = event => show(view, Number(event.target.value));

document.onkeydown = event => {
  if (event.key != "/" || event.target.closest("input, textarea, dialog") || $("workspace").hidden)
    return;
  event.preventDefault();
  show("values");
  $("search").select();
  $("search").focus();
};

window.onbeforeunload = event => { if (saves.some(isUnsaved)) event.preventDefault(); };
window.onunhandledrejection = event => {
  fill($("trouble"), `That did not work: ${causeOf(event.reason)}`);
};
