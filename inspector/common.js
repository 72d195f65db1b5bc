/* Making elements, and spelling what a save holds. Whatever a save says goes in text nodes. */
/* exported $, make, button, fill, count, byteSize, plain, fromBase64, isContainer, valueSpan,
   nameOf, pictureOf, say, confirmed, latestOnly, utf8Size, stepOf */
"use strict";

const $ = id => document.getElementById(id);

/* Append the children that are not false, null or undefined. A string becomes a text node. */
function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter(child => child || child === ""));
  return parent;
}

/* `tag` may have classes, as in "span.hint". */
function make(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, ...children);
}

function button(style, onclick, ...children) {
  return Object.assign(make(`button${style}`, { type: "button" }, ...children), { onclick });
}

const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number == 1 ? one : many}`;

function byteSize(bytes) {
  if (bytes < 1000) return count(bytes, "byte");
  return bytes < 999950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/* Spell out the characters that would not show, or that would reorder the text around them. */
function plain(text, most = 400) {
  const escapes = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
  const spell = unit => escapes[unit] ?? `\\u${unit.charCodeAt().toString(16).padStart(4, "0")}`;
  return text.slice(0, most).replace(/[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff]/gu, spell) +
    (text.length > most ? "…" : "");
}

function fromBase64(text) {
  const units = atob(text), bytes = new Uint8Array(units.length);
  for (let i = 0; i < units.length; i++) bytes[i] = units.charCodeAt(i);
  return bytes;
}

const utf8Size = text => new TextEncoder().encode(text).length;

const isContainer = row => row.kind == "object" || row.kind == "array";

const nameOf = (row, position) => row.key === "" ? '""' : plain(row.key ?? String(position));

/* One step of a JSON Pointer. */
const stepOf = (row, position) =>
  `/${(row.key ?? String(position)).replaceAll("~", "~0").replaceAll("/", "~1")}`;

/* The row of a difference may have a `start`, the byte at which its text begins. */
function spell(row) {
  const start = row.start ?? 0;
  switch (row.kind) {
  case "nothing": return "absent";
  case "object": return `{ ${count(row.count, "member")} }`;
  case "array": return `[ ${count(row.count, "item")} ]`;
  case "bytes": return `‹ ${byteSize(row.size)} ›`;
  case "text":
    return `"${start ? "…" : ""}${plain(row.text)}${
      start + utf8Size(row.text) < row.size ? "…" : ""}"`;
  default: return row.text;
  }
}

const valueSpan = row => make(`span.value.${row.kind}`, {}, spell(row));

/*
 * A canvas of bytes, or of a data: URL, that are a picture; otherwise null. createImageBitmap()
 * takes no SVG, so a save gets to draw only pixels.
 */
async function pictureOf(whole, label) {
  const encoded = whole?.$bytes ?? /^data:image\/\w+;base64,(.*)/s.exec(whole)?.[1];
  if (!encoded) return null;
  try {
    const bitmap = await createImageBitmap(new Blob([fromBase64(encoded)]));
    const canvas = make("canvas",
      { role: "img", "aria-label": label, width: bitmap.width, height: bitmap.height });
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
    return canvas;
  } catch {
    return null;
  }
}

function say(news) {
  $("status").textContent = news;
}

function confirmed(title, action, ...text) {
  fill($("question-title"), title);
  fill($("question-text"), ...text);
  fill($("yes"), action);
  $("question").returnValue = "";
  for (const id of ["yes", "no"]) $(id).onclick = () => $("question").close(id);
  $("question").showModal();
  return new Promise(resolve => {
    $("question").onclose = () => resolve($("question").returnValue == "yes");
  });
}

/* Each call of the result begins a turn, and gives a test of whether that is still the last. */
function latestOnly() {
  let turns = 0;
  return () => {
    const turn = ++turns;
    return () => turn == turns;
  };
}
