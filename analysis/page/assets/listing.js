// The machine code as a grid of slots, beside its source.
"use strict";

const slotLetters = ["x", "y", "z", "w", "t"];
const emptyReasons = {
  clause_end: ["clause ends", "No operation follows in this clause"],
  dependence: ["dependence", "Every later operation waits for a result"],
  vector_only: ["not for t", "The operations that are ready cannot run in t"],
  t_only: ["t only", "The operations that are ready run only in t"],
  grouping: ["grouping", "The operations that are ready need several slots side by side"],
  read_ports: ["read ports", "An operation is ready, but its registers, constants or literals cannot be read too"],
  unpacked: ["unpacked", "A later operation would fit here"],
  no_slot: ["no slot", "The ALU is too narrow for any more"],
};

// Without bank swizzles, and with a float literal as its value. The tooltip has the whole text.
const brief = (text) => text.replace(/ (VEC|SCL)_\d+/, "").replace(/\(0x\w+, ([^)]*f)\)\.[xyzw]/g, "$1");

// "R1.x", "R1.y", "R2.z" become "R1.xy:R2.z". A double's sign is on its high word, which comes last.
function mergedOperand(words) {
  const names = [];
  for (const word of words) {
    const [, sign, stem, channel] = word.match(/^(-?)(.*\.)([xyzw])$/) ?? [word, "", word, ""];
    if (channel && names.at(-1)?.stem === stem) Object.assign(names.at(-1), { sign, channels: names.at(-1).channels + channel });
    else names.push({ sign, stem, channels: channel });
  }
  return names.map(({ sign, stem, channels }) => sign + stem + channels).join(":");
}

// A group as one operation. Of a 64-bit one, slot x reads the high words and the last slot the low words. Results that
// are not wanted are masked or, where the encoding has no mask, sent to R123. `doubles` has the sources that are constants.
function fusedText(texts, doubles = []) {
  const name = texts[0].split(" ")[0];
  const slots = texts.map((text) => text.slice(name.length + 1).replace(/(?<!,) [A-Z][A-Z_]{4,}.*$/, "").split(/, (?![^(]*\))/));
  const column = (i) => slots.map((operands) => operands[i] ?? "");
  const kept = column(0).filter((word) => word !== "____" && !word.startsWith("R123."));
  const sources = slots[0].slice(1).map((_, i) => column(i + 1))
    .map((words, i) => doubles[i] || mergedOperand(name.includes("64") ? [words.at(-1), words[0]] : words));
  return `${name} ${[mergedOperand(kept) || "____", ...sources].join(", ")}`;
}

function slotCell(cell) {
  if (!cell) return null;
  if (typeof cell === "string") return html("div", { class: "empty", title: emptyReasons[cell][1] }, emptyReasons[cell][0]);
  const fused = cell.slots.length > 1;
  const [name, ...operands] = (fused ? fusedText(cell.slots.map(brief), cell.doubles) : brief(cell.slots[0])).split(" ");
  return html("div", {
    class: `op${fused ? " fused" : ""}${cell.critical ? " critical" : ""}`,
    style: `--kind:${kindColours[cell.kind]};grid-column:span ${cell.slots.length}`,
    title: cell.slots.join("\n") + (cell.line ? `\nline ${cell.line}` : ""),
    "data-line": cell.line || undefined,
  }, `${name} `, html("span", {}, operands.join(" ").replaceAll("-", "\u2212")));
}

// Long code gets its rows only as they come near the view, or when a click needs them all.
const isLong = data.rows?.length > 400;
const unfilled = new Map();
const nearView = new IntersectionObserver((entries) => {
  for (const entry of entries) if (entry.isIntersecting) fillNow(entry.target);
}, { rootMargin: "2000px" });

function fillNow(element) {
  if (unfilled.has(element)) fill(element, {}, unfilled.get(element)());
  unfilled.delete(element);
  element.style.minHeight = "";
}

function fillLater(element, rows, makeRow, rowHeight) {
  if (!isLong) return fill(element, {}, rows.map(makeRow));
  element.style.minHeight = `${rows.length * rowHeight}px`;
  unfilled.set(element, () => rows.map(makeRow));
  nearView.observe(element);
  return element;
}

function clause(instruction, mostExecutions) {
  const { cf, text, executions, bundles, rows } = instruction;
  const lanes = ratio(instruction.active_lanes, stats.config.simd.lanes * executions);
  const facts = !executions ? ["never ran"] : [
    `×${count(executions)}`,
    `${percent(lanes)} of lanes`,
    instruction.cycles && `${rate(instruction.cycles / executions)} cycles each`,
    bundles && `${counted(bundles, "bundle")}, at least ${instruction.lower_bound}`,
  ];
  const row = (content, index) => html("div", { class: "row" }, html("div", {}, instruction.first_number + index),
    bundles ? slotLetters.map((letter) => slotCell(content[letter]))
      : html("div", { class: "op fetch", "data-line": content.line || undefined }, content.text));
  const style = `--executions:${Math.sqrt(ratio(executions, mostExecutions))};--lanes:${lanes}`;
  return fillLater(html("div", { class: "clause", style },
    html("div", { class: "cf", "data-line": instruction.line || undefined },
      html("b", {}, `${String(cf).padStart(2, "0")} ${text}`), html("span", {}, facts.filter(Boolean).join(" · ")))),
    rows, row, 24);
}

// A click marks a source line and all the code that comes from it, and brings the other side into view.
function linkPanes(panes) {
  panes.addEventListener("click", (event) => {
    const line = event.target.closest("[data-line]")?.dataset.line;
    [...unfilled.keys()].forEach(fillNow);
    for (const element of panes.querySelectorAll(".marked")) element.classList.remove("marked");
    for (const pane of line ? panes.children : []) {
      const matches = pane.querySelectorAll(`[data-line="${line}"]`);
      for (const element of matches) element.classList.add("marked");
      if (matches.length && !pane.contains(event.target)) reveal(pane, matches[0], pane.clientHeight / 3);
    }
  });
  return panes;
}

function reveal(pane, element, margin) {
  pane.scrollTop += element.getBoundingClientRect().top - pane.getBoundingClientRect().top - margin;
}

function kernelListing(kernel, index) {
  const instructions = data.instructions.filter((row) => row.kernel === index);
  const most = Math.max(...instructions.map((row) => row.executions));
  const gap = (missing) => missing > 0 && html("div", { class: "gap" }, `${counted(missing, "CF instruction")} left out`);
  const grid = html("div", { class: "grid" },
    html("div", { class: "row slots" }, ["", ...slotLetters].map((letter) => html("div", {}, letter))),
    instructions.map((row, i) => [gap(row.cf - (instructions[i - 1]?.cf ?? -1) - 1), clause(row, most)]),
    gap(kernel.cf_instructions - (instructions.at(-1)?.cf ?? -1) - 1));
  const work = instructions.map((row) => row.executions * row.bundles);
  const busiest = work.indexOf(Math.max(...work));
  if (busiest >= 0) grid.querySelectorAll(".clause")[busiest].classList.add("busiest");
  const lines = data.lines.filter((row) => row.kernel === index);
  const line = (row) => html("div", { "data-line": row.line }, html("span", {}, row.line), row.text);
  const pages = Array.from({ length: Math.ceil(lines.length / 100) }, (_, i) => lines.slice(100 * i, 100 * i + 100));
  const source = lines.length > 0 &&
    html("div", { class: "source" }, pages.map((page) => fillLater(html("div", {}), page, line, 17)));
  return [
    html("h3", {}, kernel.name),
    kernel.left_out > 0 && note(`The code is too long to show whole: ${counted(kernel.left_out, "CF instruction")} that ran least are left out.`),
    linkPanes(html("div", { class: "panes" }, grid, source)),
  ];
}

// Each grid opens at the clause that issued most bundles, and its source at that clause's lines.
function revealBusiestClauses() {
  for (const busiest of document.querySelectorAll(".busiest")) {
    const grid = busiest.parentElement;
    if (busiest.offsetTop > 0.6 * grid.clientHeight) reveal(grid, busiest, 24);
    const line = busiest.querySelector(".op[data-line]")?.dataset.line;
    const text = grid.nextElementSibling?.querySelector(`[data-line="${line}"]`);
    if (text) reveal(grid.nextElementSibling, text, 200);
  }
}

function listings() {
  let next = 0;
  for (const row of data.instructions) row.rows = data.rows.slice(next, (next += row.bundles + row.fetches));
  const shading = html("select", {}, html("option", {}, "executions"), html("option", {}, "active lanes"));
  const part = wideSection("Code",
    legend(kinds.map((kind, i) => [kind, kindColours[i]]), html("label", {}, "Shaded by ", shading)),
    note("Bold operations are on their clause's critical path. An empty slot says why it is empty. ",
      "Click an operation or a source line to link the two."),
    data.kernels.map(kernelListing));
  shading.addEventListener("change", () => part.classList.toggle("by-lanes", shading.selectedIndex === 1));
  return part;
}
