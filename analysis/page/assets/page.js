// The verdict, the summary sections, and the order of the page.
"use strict";

const resources = {
  alu: ["ALU", "the ALU"],
  texture: ["Texture", "the texture units"],
  l1: ["L1", "L1's data rate"],
  l2: ["L2", "L2's data rate"],
  dram: ["DRAM", "DRAM"],
  lds: ["LDS", "the LDS or GDS banks"],
  export: ["Export", "exports and memory writes"],
  host_link: ["Host link", "the host link"],
};
const subject = `${stats.provenance.workload ?? stats.kernel.name} on ${data.chip[0].label}`;

function throughputPhrase() {
  const share = (key) => ratio(stats.gflops[key], stats.peak_gflops[key]);
  const worthNaming = (key) => share(key) >= Math.max(0.005, share("sp") / 10, share("dp") / 10);
  const rates = [["dp", "double"], ["sp", "single"]].filter(([key]) => worthNaming(key)).map(([key, name], i) =>
    [i ? " and " : "reaches ", figure(`gflops.${key}`, rate), ` ${name}-precision GFLOPS (${percent(share(key))} of peak)`]);
  return rates.length ? rates : ["moves ", figure("work.gb_per_s", rate), " GB/s"];
}

function verdict() {
  if (stats.fault) return [subject, " stopped early, after ", figure("cycles"), " cycles."];
  if (stats.verified === false) return [subject, " gave a wrong result."];
  const limit = stats.bottleneck === "latency"
    ? `latency: no unit is busy more than ${percent(Math.max(...Object.values(stats.load)))} of the time.`
    : [resources[stats.bottleneck][1], ", busy ", figure(`load.${stats.bottleneck}`, percent), " of the time."];
  return [subject, " ", throughputPhrase(), ", and is limited by ", limit];
}

function aluAdvice() {
  if (stats.alu.active_lanes < Math.min(stats.alu.packing, 0.9))
    return `Only ${percent(stats.alu.active_lanes)} of lanes are active: keep threads that branch alike in one wavefront.`;
  if (stats.alu.packing < 0.75)
    return `Only ${percent(stats.alu.packing)} of slots are filled: give each thread more independent work. The code below says why slots are empty.`;
  return "The slots are well filled, so only fewer operations would help.";
}

function advice() {
  const tips = {
    alu: aluAdvice,
    texture: () => "Fetch fewer and wider texels, and filter only where it is needed.",
    l1: () => "Fetch less for each result: let a thread compute a larger block from what it reads.",
    l2: () => "Have neighbouring threads read neighbouring data, so that more hits L1.",
    dram: () => "Move fewer bytes, or reuse them while they are in a cache.",
    lds: () => stats.lds?.conflict_cycles > stats.lds?.busy_cycles / 4
      ? "Spread each wavefront's addresses over the banks." : "Keep more in registers, and share less.",
    export: () => "Write fewer and wider elements, and avoid atomics and narrow stores.",
    host_link: () => "Copy what the kernel uses more than once into the card's own memory.",
    latency: () => stats.work.wavefronts < stats.launches * stats.config.simd.count * stats.occupancy.wavefronts
      ? "The launch is too small to fill the chip." : `More resident wavefronts would hide it; their limit is now ${stats.occupancy.limit}.`,
  };
  const setting = data.settings.find((row) => row.key === stats.bottleneck_parameter);
  return html("p", {}, tips[stats.bottleneck](),
    setting && [" The main setting behind this is ", html("code", {}, `${setting.key} = ${setting.value}`), " ", basis(setting.basis)]);
}

function header() {
  return html("header", {},
    html("h1", {}, verdict()),
    stats.fault ? html("pre", {}, stats.fault.slice(0, 20000)) : advice(),
    html("div", { class: "facts" },
      fact("cycles", figure("cycles")),
      fact(`at ${stats.config.clock.engine_mhz} MHz`, duration(stats.seconds)),
      fact("ALU utilisation", figure("alu.utilization", percent)),
      fact("bundles", figure("alu.bundles")),
      fact("registers a thread", figure("kernel.gprs")),
      fact(`wavefronts a SIMD; limit: ${stats.occupancy.limit}`, figure("occupancy.wavefronts")),
      stats.verified && fact(`against the host, size ${stats.provenance.size}`, "verified")));
}

function throughput() {
  const against = (name, key, peak, unit, paint) => ({
    label: name, share: ratio(stat(key), stat(peak)), colour: paint,
    value: [figure(key, rate), " of ", figure(peak, rate), ` ${unit}`],
  });
  const load = (key) => shareRow(resources[key][0], `load.${key}`, key === stats.bottleneck ? "orange" : "grey");
  return section("Throughput against peak",
    bars([
      against("Single", "gflops.sp", "peak_gflops.sp", "GFLOPS", "blue"),
      stats.peak_gflops.dp > 0 && against("Double", "gflops.dp", "peak_gflops.dp", "GFLOPS", "purple"),
      against("DRAM", "dram.gb_per_s", "dram.peak_gb_per_s", "GB/s", "green"),
    ].filter(Boolean)),
    html("h3", {}, "How busy each unit was"),
    bars(Object.keys(stats.load).map(load)),
    note("Texture covers each fetch from its address to its data. L1 counts only while its data rate is what holds a fetch up."));
}

function utilisation() {
  const slot = (letter) => ({
    label: `Slot ${letter}`,
    parts: kinds.map((kind, i) => [stats.alu.mix[letter][kind], kindColours[i]]),
    value: figure(`alu.slots.${letter}`, percent),
  });
  return section("Where the ALU's time goes",
    bars([
      shareRow("Cycles that issue", "alu.busy", "grey"),
      shareRow("× slots filled", "alu.packing", "grey"),
      shareRow("× lanes active", "alu.active_lanes", "grey"),
      shareRow("= utilisation", "alu.utilization", "orange"),
    ]),
    html("h3", {}, "By slot"),
    bars(slotLetters.map(slot)),
    legend(kinds.map((kind, i) => [kind, kindColours[i]])));
}

function causes() {
  const total = stats.cycles * stats.config.simd.count;
  const rows = Object.entries(stats.simd_cycles).filter(([, cycles]) => cycles > 0).sort((a, b) => b[1] - a[1]);
  const idle = rows.find(([cause]) => cause !== "alu")?.[0];
  return section("SIMD cycles by cause",
    bars(rows.map(([cause, cycles]) => ({
      label: cause.replace("_", " "), title: meaning(`simd_cycles.${cause}`), share: cycles / total,
      colour: cause === "alu" ? "blue" : "orange",
      value: [figure(`simd_cycles.${cause}`), ` · ${percent(cycles / total)}`],
    }))),
    stats.simd_cycles[idle] > total / 50 && note(html("b", {}, idle.replace("_", " ")), `: ${meaning(`simd_cycles.${idle}`)}.`),
    gains());
}

function gains() {
  const rows = data.what_if.filter((row) => row.speedup);
  return rows.length > 0 && [
    html("h3", {}, "What if it were doubled, or latency halved"),
    bars(rows.map((row) => ({
      label: row.resource, title: row.meaning, share: Math.max(row.speedup - 1, 0), colour: "green",
      value: `${row.speedup.toFixed(3)}×${row.added_mm2 > 0 ? ` for ${rate(row.added_mm2)} mm²` : ""}`,
    }))),
  ];
}

function policies() {
  const leaves = (value, key) =>
    typeof value === "object" ? Object.entries(value).flatMap(([name, part]) => leaves(part, `${key}.${name}`)) : [key];
  const rows = leaves(stats.policy ?? {}, "policy").map((key) => [html("code", {}, key), figure(key), meaning(key)]);
  return stats.config.plugins ? [wideSection("Counters of plug-ins and policies",
    table("policies", ["Key", "Count", "Meaning"], rows),
    note(Object.entries(stats.config.plugins).map(([name, hash]) => `${name} (${hash})`).join(", ")))] : [];
}

function settings() {
  const tally = ["documented", "reported", "fitted", "assumed", "user"]
    .map((name) => [name, data.settings.filter((row) => row.basis === name).length]).filter(([, rows]) => rows > 0);
  const changedFirst = data.settings.toSorted((a, b) => (b.basis === "user") - (a.basis === "user"));
  return wideSection("Settings",
    legend([], tally.map(([name, rows]) => html("span", {}, `${rows} `, basis(name)))),
    table("settings", ["Key", "Value", "Basis", "Meaning and source"], changedFirst.map((row) => [
      html("code", {}, row.key), `${row.value} ${row.unit}`, basis(row.basis),
      [row.meaning, row.source && html("span", { class: "note" }, ` (${row.source})`)],
    ])),
    note(`vliw5 ${stats.provenance.version}, commit ${stats.provenance.commit}; machine code ${stats.provenance.code_hash}`));
}

const runPage = () => [
  header(), throughput(), roofline(), utilisation(), causes(), listings(), activity(), ...memory(), ...costs(),
  ...policies(), settings()];

document.title = `${stats.program?.command[0] ?? subject}: vliw5 report`;
document.querySelector("main").replaceChildren(...(chosenKernel ? [wayBack()] : []), ...(stats.program ? programPage() : runPage()));
drawCharts();
revealBusiestClauses();
addEventListener("resize", drawCharts);
addEventListener("hashchange", () => location.reload());
// In a notebook's frame, a link would lead to the notebook's own address.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || location.protocol !== "about:") return;
  event.preventDefault();
  location.hash = link.getAttribute("href");
});
