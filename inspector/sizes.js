/* The view of which parts of a save take the room. */
/* global ask, make, button, fill, count, byteSize, nameOf, stepOf, isContainer, valueSpan,
   listTurn, buttonList, addButtons */
/* exported drawSizes */

function sizeButton({ name, row, bytes }, total, onclick) {
  const share = bytes / total, bar = make("span");
  bar.style.width = `${100 * share}%`;
  return button(".part", onclick,
    make("span.what", {}, make("span.name", {}, name), " ", valueSpan(row)), " ",
    make("span.meter", {}, bar), make("span.amount", {}, byteSize(bytes)), " ",
    make("span.amount.hint", {}, share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`));
}

/*
 * The largest parts of a place in the file as it was opened. A place has a `name`, a `path` and a
 * `pointer`, and may be in `meta`. At the top, all of meta is one more part.
 */
async function partsOf({ side }, codec, place) {
  const { meta, path, pointer } = place;
  const measured = await ask("measure", { side, codec, meta, path });
  const parts = measured.rows.map(({ row, position, bytes }) => ({
    name: nameOf(row, position), row, bytes, meta, path: [...path, position],
    pointer: measured.packed ? pointer : pointer + stepOf(row, position),
    opens: !measured.packed && isContainer(row) && row.count > 0,
  }));
  const header = !meta && path.length == 0 && await ask("measure", { side, meta: true, path });
  if (!header?.count) return { ...measured, parts };

  if (!parts.length)
    parts.push({ ...place, name: "value", row: measured.row, bytes: measured.total });
  parts.push({ ...place, name: "Meta (header and summary)", row: header.row, bytes: header.total,
    meta: true, opens: true });
  parts.sort((a, b) => b.bytes - a.bytes);
  return { ...measured, parts, total: measured.total + header.total };
}

/* `places` lead from the top to the one that is shown. `goTo()` is that of page.js. */
async function drawSizes(panel, save, goTo, places) {
  const isLatest = listTurn(), takesFocus = Boolean(places);
  const trail = places ?? [{ name: "The whole save", path: [], pointer: "" }];
  const codec = ["cbor", "fxsv"].includes(save.opened.codec) ? "cbor" : "json";
  if (!takesFocus) fill(panel, make("p.note", {}, "Measuring…"));
  const { parts, rows, total, count: all, packed } = await partsOf(save, codec, trail.at(-1));
  if (!isLatest()) return;

  const enter = to => drawSizes(panel, save, goTo, to);
  const open = part => part.opens ? enter([...trail, part])
    : goTo(save.side, part.pointer, { after: 0, meta: part.meta });
  const crumbs = trail.map(({ name }, depth) =>
    button(".quiet", () => enter(trail.slice(0, depth + 1)), name));
  crumbs.at(-1).setAttribute("aria-current", "location");
  const unit = codec == "cbor" && !trail.at(-1).meta ? "CBOR" : "compact JSON";
  const hasMetaToo = unit == "CBOR" && parts.some(part => part.meta);
  const notes = [
    `${byteSize(total)} as ${unit}${hasMetaToo ? " with meta as JSON" : ""}, before any ` +
      `compression${save.edits.length ? " and your edits" : ""}.`,
    all > rows.length && `These are the ${rows.length} largest of ${count(all, "part")}.`,
    packed && (all ? "The array is packed, and these are its columns."
      : "The array is packed, so its items have no sizes of their own."),
    !packed && !parts.length && "It has no parts.",
  ];
  const list = addButtons(buttonList("Parts, largest first"),
    parts.map(part => sizeButton(part, total || 1, () => open(part))));
  list.addEventListener("keydown", ({ key }) => {
    if ((key == "ArrowLeft" || key == "Backspace") && trail.length > 1) enter(trail.slice(0, -1));
  });
  fill(panel, make("nav.crumbs", { "aria-label": "Place" }, crumbs),
    make("p.note", {}, notes.filter(Boolean).join(" ")), list);
  if (takesFocus) (list.querySelector("button") ?? crumbs.at(-1)).focus();
}
