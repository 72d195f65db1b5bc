/* The card of one save: its format, summary and thumbnail, or else why it does not open. */
/* global ask, make, button, fill, count, byteSize, plain, nameOf, valueSpan, pictureOf */
/* exported drawCard, causeOf */

const CAUSES = {
  damaged: "This save is damaged",
  foreign: "This is not a format that Keepsake knows",
  too_new: "This save is from a later release",
  too_large: "This save is too large",
  invalid: "This save breaks a rule of its format",
  no_memory: "There is not enough memory for this file",
};

const causeOf = problem => plain(problem.message, 2000);

async function metaAt(side, pointer) {
  const { path, found } = await ask("locate", { side, meta: true, pointer });
  return found ? { path, ...await ask("children", { side, meta: true, path }) } : { rows: [] };
}

const fact = (name, ...text) => make("div", {}, make("dt", {}, name), make("dd", {}, text));

function factsOf(rows) {
  const labels = { time: "Saved", generation: "Generation", version: "Version" };
  return Object.entries(labels).flatMap(([key, label]) => {
    const row = rows.find(member => member.key == key);
    if (!row) return [];
    const date = new Date(key == "time" && /64$/.test(row.kind) ? Number(row.text) : NaN);
    const style = { dateStyle: "medium", timeStyle: "medium" };
    return fact(label, isNaN(date) ? valueSpan(row) : date.toLocaleString(undefined, style));
  });
}

/* The first member of the summary that is a picture is its thumbnail, whatever its name. */
async function summaryOf(side) {
  const { path, rows } = await metaAt(side, "/summary");
  const facts = [];
  let thumbnail = null;
  for (const [i, row] of rows.entries()) {
    if (!thumbnail && (row.kind == "bytes" || row.text.startsWith("data:image/"))) {
      const { whole } = await ask("place", { side, meta: true, path: [...path, i] });
      thumbnail = await pictureOf(whole, "The save's thumbnail");
      if (thumbnail) continue;
    }
    facts.push(fact(nameOf(row, i), valueSpan(row)));
  }
  return { thumbnail, facts };
}

const plainButton = readPlainly => button(".quiet.plain", readPlainly, "Read as plain JSON");

async function describe(save, readPlainly) {
  const { codec, envelope, filters, warnings } = save.opened;
  const { rows } = await metaAt(save.side, "");
  const { thumbnail, facts } = await summaryOf(save.side);
  const stages = [codec, ...filters].map(name => make("li", {}, name));
  return [
    make("div.about", {}, thumbnail, make("div", {},
      make("div.actions", {}, make("ol.format", { "aria-label": "Format" }, stages),
        codec == envelope && plainButton(readPlainly)),
      make("dl.facts", {}, factsOf(rows)),
      facts.length > 0 && make("dl.summary", { "aria-label": "Summary" }, facts))),
    warnings.length > 0 && make("details.warning", warnings.length < 4 ? { open: "" } : {},
      make("summary", {}, count(warnings.length, "warning")),
      make("ul", {}, warnings.map(warning => make("li", {}, plain(warning))))),
  ];
}

function keyForm(save, unlock) {
  const typed = make("input", { type: "password", autocomplete: "off", "aria-label": "Key" });
  const file = make("input", { type: "file", hidden: "" });
  const submit = () => typed.value && unlock(new Blob([typed.value]));
  typed.onkeydown = event => { if (event.key == "Enter") submit(); };
  file.onchange = () => unlock(file.files[0]);
  const advice = save.key instanceof File
    ? " Every byte of a key file counts, a line end too." : "";
  return make("div.sealed", {},
    make("h3", {}, "This save is sealed"),
    save.key ? make("p.problem", { role: "alert" }, `That is not its key.${advice}`)
      : make("p.hint", {}, "Type the game's key, or choose a file that holds its bytes."),
    make("div.actions", {}, typed, button(".primary", submit, "Unlock"),
      button("", () => file.click(), "Key file…"), file));
}

function explain(save, unlock, readPlainly) {
  const { problem } = save;
  if (problem.reason == "wrong_key") return keyForm(save, unlock);
  const isEmpty = save.file.size == 0 && problem.status == "foreign";
  const advice = problem.isJson
    ? ["If it is another game's save that only looks like this format:", plainButton(readPlainly)]
    : problem.status == "damaged" && [make("span", {}, "With the game's manifest, ",
      make("code", {}, "keepsake salvage SLOT FILE OUT"), " rescues what is left of a save.")];
  return make("div.refusal", {},
    make("div.problem", { role: "alert" },
      make("h3", {},
        isEmpty ? "This file is empty" : CAUSES[problem.status] ?? "This file cannot be read"),
      !isEmpty && make("p", {}, causeOf(problem))),
    advice && make("p.hint.actions.advice", {}, advice));
}

/* Fill `save.card`. What changes with each edit goes in `save.footer`. */
async function drawCard(save, { close, unlock, readPlainly }) {
  const letter = "AB"[save.side], name = plain(save.file.name);
  const closer = button(".quiet", close, "Close");
  closer.setAttribute("aria-label", `Close ${name}`);
  const body = save.opened ? await describe(save, readPlainly)
    : save.problem ? explain(save, unlock, readPlainly) : make("p.hint", {}, "Opening…");
  save.card.setAttribute("aria-label", `Save ${letter}: ${name}`);
  fill(save.card,
    make("div.heading", {}, make(`span.side.side-${letter}`, {}, letter), make("h2", {}, name),
      make("span.hint", {}, byteSize(save.file.size)), closer),
    body, save.footer);
}
