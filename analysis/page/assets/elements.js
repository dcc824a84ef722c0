// The data, and the parts that the page is built from. Text only ever enters it as text nodes and attribute values.
"use strict";

// In the report of a whole program, the address may choose a kernel, whose own data then take the place of the totals.
const dataOf = (element) => (element ? JSON.parse(element.textContent) : {});
const chosenKernel = location.hash.startsWith("#kernel-") && document.getElementById(location.hash.slice(1));
const data = { ...dataOf(document.getElementById("data")), ...dataOf(chosenKernel) };
const stats = data.stats;
const kinds = ["fp32", "fp64", "integer", "transcendental", "move"];
const kindColours = ["blue", "purple", "green", "red", "grey"].map(colour);

function colour(name) {
  return `var(--${name})`;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const stat = (key) => key.split(".").reduce((object, part) => object?.[part], stats);
const meaning = (key) => data.keys.find((row) => row.key === key)?.meaning;
const ratio = (part, whole) => (whole ? part / whole : 0);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;
const count = counts.format;
const rate = (number) => (number >= 1000 ? count(number) : threeDigits.format(number));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function duration(seconds) {
  const [scale, unit] = seconds < 0.9995e-3 ? [1e6, "µs"] : seconds < 0.9995 ? [1e3, "ms"] : [1, "s"];
  return `${rate(seconds * scale)} ${unit}`;
}

// A value of the result, which says what key it is.
function figure(key, format = count) {
  return html("span", { "data-key": key, title: [key, meaning(key)].filter(Boolean).join(": ") }, format(stat(key)));
}

const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);
const wideSection = (title, ...children) => fill(section(title, children), { class: "wide" }, []);
const note = (...children) => html("p", { class: "note" }, children);
const fact = (name, value) => html("div", {}, html("b", {}, value), html("span", { class: "label" }, name));

// Each row has a label, a value, and either a share or parts as [share, colour].
function bars(rows) {
  const part = ([share, paint]) => html("i", { style: `width:${100 * share}%;background:${paint}` });
  return html("div", { class: "bars" }, rows.map((row) => [
    html("span", { title: row.title }, row.label),
    html("span", { class: "bar" }, (row.parts ?? [[row.share, colour(row.colour ?? "blue")]]).map(part)),
    html("span", {}, row.value),
  ]));
}

const shareRow = (label, key, paint) => ({ label, share: stat(key), value: figure(key, percent), colour: paint });

function legend(entries, ...more) {
  const entry = ([name, paint]) => html("span", {}, html("i", { style: `background:${paint}` }), name);
  return html("div", { class: "legend" }, entries.map(entry), more);
}

function table(style, titles, rows) {
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("div", { class: `scroll ${style}` },
    html("table", {}, line("th", titles), rows.map((cells) => line("td", cells))));
}

const basis = (name) => html("span", { class: `basis ${name}` }, name);
