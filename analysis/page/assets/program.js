// The front page of a whole program: its kernels, its transfers, and its commands over time.
"use strict";

const transferNames = { to_device: "To the device", to_host: "To the host", copy: "Copies", fill: "Fills" };

function programHeader() {
  const [longest] = data.program_kernels;
  const lead = !longest ? "launched no kernel."
    : `spends ${percent(ratio(longest.seconds, stats.seconds))} of its kernels' time in ${longest.label}.`;
  return html("header", {},
    html("h1", {}, `${stats.program.command[0]} on ${data.chip[0].label} ${lead}`),
    html("p", {}, html("code", {}, stats.program.command.join(" ")), ` ended with status ${stats.program.status}.`),
    stats.fault && html("pre", {}, stats.fault.slice(0, 20000)),
    html("div", { class: "facts" },
      fact("on the card in all", figure("program.seconds", duration)),
      fact("in kernels", figure("seconds", duration)),
      fact("launches", figure("launches")),
      fact("bytes over the host link", figure("transfer_bytes")),
      fact("ALU utilisation", figure("alu.utilization", percent))));
}

function kernelTable() {
  const row = (kernel) => [
    kernel.page ? html("a", { href: `#${kernel.page}` }, kernel.label) : kernel.label,
    [count(kernel.launches), kernel.faulted_launches && html("b", {}, ` (${count(kernel.faulted_launches)} faulted)`)],
    duration(kernel.seconds), percent(ratio(kernel.seconds, stats.seconds)), rate(kernel.gflops.sp + kernel.gflops.dp),
    percent(kernel.alu.utilization), kernel.bottleneck,
  ];
  return wideSection("Kernels",
    table("numbers", ["Kernel", "Launches", "Time", "Share", "GFLOPS", "Utilisation", "Bottleneck"], data.program_kernels.map(row)),
    note("A kernel's name leads to its page, which adds up its launches."));
}

function transferTable() {
  const row = ([kind, name]) =>
    [name, figure(`transfers.${kind}.count`), figure(`transfers.${kind}.bytes`), figure(`transfers.${kind}.seconds`, duration)];
  return wideSection("Transfers", table("numbers", ["Kind", "Count", "Bytes", "Time"], Object.entries(transferNames).map(row)));
}

// Each card has a row for each of the longest kernels, one for the others, and one for each kind of transfer.
function timelineRows() {
  const ownRows = 12;
  const paints = ["blue", "green", "purple", "orange"];
  const lanes = new Map([
    ...data.program_kernels.map((kernel, rank) => [kernel.lane,
      { name: kernel.label, row: rank < ownRows ? kernel.label : "Other kernels", paint: paints[rank % paints.length] }]),
    ...Object.values(transferNames).map((name, lane) => [lane, { name, row: name, paint: "grey" }]),
  ]);
  const order = new Map([...lanes.keys()].map((lane, place) => [lane, place]));
  const severalCards = data.timeline.some((span) => span.card > 0);
  const rows = new Map();
  for (const span of data.timeline.toSorted((a, b) => a.card - b.card || order.get(a.lane) - order.get(b.lane))) {
    const lane = lanes.get(span.lane);
    const title = severalCards ? `${span.card}: ${lane.row}` : lane.row;
    if (!rows.has(title)) rows.set(title, []);
    rows.get(title).push({ ...span, ...lane });
  }
  return [...rows];
}

function commandTimeline() {
  const [rows, rowHeight, left] = [timelineRows(), 22, 150];
  const whole = [0, data.timeline.reduce((end, span) => Math.max(end, span.end), 1)];
  let [from, to] = whole;
  let timeAt;
  const draw = (width, height) => {
    const [right, bottom] = [width - 30, height - 20];
    const x = (time) => left + Math.min(Math.max((time - from) / (to - from), 0), 1) * (right - left);
    timeAt = (place) => from + Math.min(Math.max((place - left) / (right - left), 0), 1) * (to - from);
    const bar = (span, top) => svg("rect", {
      class: "command", x: x(span.start), y: top + 3, width: Math.max(x(span.end) - x(span.start), 1), height: rowHeight - 6,
      style: `fill:${colour(span.paint)};opacity:${0.35 + 0.65 * (span.commands > 1 ? ratio(span.busy, span.end - span.start) : 1)}`,
    }, svg("title", {}, `${span.name}${span.commands > 1 ? ` ×${count(span.commands)}` : ""}: ${duration(span.busy / 1e9)}`));
    const tick = (part) => {
      const place = left + part * (right - left);
      const text = part ? `+${duration(part * (to - from) / 1e9)}` : duration(from / 1e9);
      return [rule(place, 0, place, bottom), label(place, height - 4, "middle", text)];
    };
    return [
      [0, 0.25, 0.5, 0.75, 1].map(tick),
      rows.map(([title, spans], row) => [
        label(left - 8, row * rowHeight + 15, "end", title.length > 24 ? `${title.slice(0, 23)}…` : title),
        spans.filter((span) => span.end >= from && span.start <= to).map((span) => bar(span, row * rowHeight)),
      ]),
    ];
  };
  const box = chart("Commands over time", rows.length * rowHeight + 24, draw);
  const place = (event) => event.clientX - box.getBoundingClientRect().left;
  const show = (range) => {
    if (range[1] - range[0] >= 1) [from, to] = range;
    drawCharts();
  };
  let pressed;
  box.style.userSelect = "none";
  box.addEventListener("pointerdown", (event) => { pressed = place(event); });
  box.addEventListener("pointerup", (event) => {
    if (Math.abs(place(event) - pressed) > 4) show([pressed, place(event)].sort((a, b) => a - b).map(timeAt));
  });
  box.addEventListener("dblclick", () => show(whole));
  return wideSection("Timeline", box,
    note("By the program's clock, from its first command. Drag across a part to enlarge it, and double-click to go back. ",
      "In a long run, a paler bar stands for several commands."));
}

const programPage = () => [programHeader(), kernelTable(), commandTimeline(), transferTable(),
  ...(stats.energy ? costs() : []), settings()];
const wayBack = () => html("nav", { class: "wide" }, html("a", { href: "#program" }, "← The whole program"));
