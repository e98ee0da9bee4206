// Lays out the report of `ptekit profile --json`, one function for each part of the page.

// Control characters are shown as codes. One that sets the direction of writing would reverse the page's own words.
const visible = (text) => text.replace(/[\p{Cc}\p{Cf}]/gu, (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`);
const report = JSON.parse(document.getElementById("report").textContent, (_, value) =>
  typeof value === "string" ? visible(value) : value,
);
const steps = report.steps.map((step, index) => ({ ...step, index }));
const operators = new Map(report.operators.map((operator) => [operator.index, operator]));
const shownCall = report.calls[report.call];
const isTimed = report.cycles !== null;
const hasClock = report.milliseconds !== null;
const charts = new StepCharts(steps.length);

// The dearest operators each have a colour, which is the same all over the page. Delegates go by their backend.
const palette = new Map(report.by_operator.slice(0, 7).map((group, rank) => [group.name, `--c${rank}`]));
const colourOf = (name) => palette.get(name.replace(/\/\d+$/, "")) ?? "--other";

const shapeText = (shape) => `[${shape.join(", ")}]`;
const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;
const bytesText = (count) => counted(count, "byte");
const perMacText = (row) => row.cycles_per_mac?.toFixed(3) ?? "";
const millisecondsText = (time) => time?.toFixed(time < 1 ? 3 : time < 10 ? 2 : 1) ?? "";
const timeText = (row) => `${hasClock ? `${millisecondsText(row.milliseconds)} ms, ` : ""}${counted(row.cycles, "cycle")}`;
const fileName = (path) => path.split(/[/\\]/).pop();
const sourceText = (source) =>
  source ? [source.module, source.file && `${fileName(source.file)}:${source.line}`].filter(Boolean).join("\n") : null;
const outputText = (step) => step.output_dtype && `${step.output_dtype} ${shapeText(step.output_shape)}`;
const stepTitle = (step) => `Step ${step.index}: ${step.operator}`;

const note = (...text) => element("p", {}, text.filter(Boolean).join(" "));
const section = (title, controls, ...content) =>
  element("section", {}, element("div", { class: "row" }, element("h2", {}, title), controls), ...content);
const tile = (title, value, detail) => element("div", { class: "tile" }, title, element("b", {}, value), detail);
const nameCell = (...content) => element("div", { class: "name" }, ...content);
const textColumn = (title, value) => ({ title, value, show: (row) => nameCell(value(row)) });
const countColumn = (title, value) => ({ title, value, number: true, show: (row) => commas(value(row)) });

const causes = [
  ["--c0", "arithmetic", "arithmetic"],
  ["--c2", "memory", "memory"],
  ["--c5", "branches", "branches"],
  ["--c1", "stalls", "stalls"],
  ["--c4", "wait states", "wait_states"],
  ["--c3", "NPU", "npu"],
];
const causeParts = (row) => causes.map(([colour, name, key]) => [colour, name, row.cycles_by_cause[key]]);
const causesText = (row) =>
  causeParts(row)
    .filter(([, , cycles]) => cycles > 0)
    .map(([, name, cycles]) => `${name} ${percent(cycles / row.cycles)}`)
    .join(", ");
const timeColumns = (title, of = (row) => row) => [
  { title: "ms", number: true, value: (row) => of(row).milliseconds ?? null, show: (row) => millisecondsText(of(row).milliseconds) },
  countColumn(title, (row) => of(row).cycles ?? null),
];

function costColumns(rows, colourFor) {
  const largest = greatest(rows, (row) => row.share) || 1;
  const share = (row) => row.share ?? null;
  return [
    ...timeColumns("Cycles"),
    { title: "Share", number: true, value: share, show: (row) => (row.runs === 0 ? "" : percent(share(row))) },
    { title: "", value: share, show: (row) => bar(share(row) / largest, colourFor(row)) },
    countColumn("MACs", (row) => (row.runs === 0 ? null : row.macs || null)),
    { title: "Per MAC", number: true, value: (row) => row.cycles_per_mac ?? null, show: perMacText },
  ];
}

function heading() {
  const verdictClass = { pass: "good", fail: "bad" }[report.status] ?? "faint";
  const place = [report.board, report.toolchain, report.build_type].filter(Boolean).join(", ");
  const call = report.calls.length > 1 ? `, call ${report.call} of calls 0 to ${report.calls.length - 1}` : "";
  const wrongCalls = report.calls.flatMap((each, index) => (each.status === "fail" ? [index] : []));
  const failures = [
    wrongCalls.length > 0 && `The outputs are not the expected ones in call ${wrongCalls.join(", ")}.`,
    wrongCalls.length === 0 && report.status === "fail" && "The model is over a budget.",
  ];
  return element(
    "header",
    {},
    element(
      "div",
      { class: "row" },
      element("h1", {}, fileName(report.model)),
      element("span", { class: `status ${verdictClass}` }, report.status.toUpperCase()),
    ),
    note(`${report.method}${call} on ${report.target}`, place && `(${place})`),
    failures.filter(Boolean).map((text) => element("p", { class: "bad" }, text)),
  );
}

function totals() {
  const { flash, ram, macs, cycles, timing } = report;
  const coreCycles = isTimed && cycles - report.cycles_by_cause.npu;
  const perMac = isTimed && macs > 0 && `${(coreCycles / macs).toFixed(3)} cycles for each`;
  return element(
    "div",
    { class: "tiles" },
    hasClock && tile("Time, estimated", `${millisecondsText(report.milliseconds)} ms`, `at ${timing.clock_hz / 1e6} MHz`),
    tile("Cycles, estimated", isTimed ? commas(cycles) : "not timed", isTimed && counted(report.instructions, "instruction")),
    (macs > 0 || !report.npu) && tile(report.npu ? "CPU MACs" : "MACs", commas(macs), perMac),
    shownCall.npu && tile("NPU MACs", commas(shownCall.npu.macs), `in ${counted(shownCall.npu.operations, "operation")}`),
    tile("Steps", commas(steps.length), `from ${counted(operators.size, "operator")}`),
    tile("Flash", commas(flash.code + flash.model), "bytes"),
    tile("RAM", commas(ram.total), "bytes"),
  );
}

function describeStep(index) {
  const step = steps[index];
  const source = operators.get(step.operator_index)?.source;
  return [
    stepTitle(step),
    step.kernel,
    step.output_dtype && `${step.input_shapes.map(shapeText).join(" ")} \u2192 ${outputText(step)}`,
    step.runs === 0 && "Not run in this call",
    step.cycles !== null && `${timeText(step)}, ${percent(step.share)}`,
    step.cycles !== null && causesText(step),
    step.macs > 0 && `${commas(step.macs)} MACs${perMacText(step) && `, ${perMacText(step)} cycles for each`}`,
    step.npu && `${commas(step.npu.macs)} MACs on the NPU`,
    source && `${sourceText(source)} ${source.code}`,
  ];
}

function barChart(label, costOf) {
  const shown = () => steps.slice(charts.first, charts.end);
  return charts.add({
    label,
    top: () => greatest(shown(), costOf),
    pick: (first, last) => steps.slice(first, last + 1).reduce((a, b) => (costOf(b) > costOf(a) ? b : a)).index,
    describe: describeStep,
    paint({ box, stepWidth }) {
      const gap = stepWidth > 3 ? Math.max(1, 0.15 * stepWidth, stepWidth - 90) : 0;
      for (const step of shown().filter(costOf)) {
        box(step.index, step.index + 1, 0, costOf(step), colourOf(step.operator), gap);
      }
    },
  });
}

function timeSection() {
  const entries = [...palette].map(([name, colour]) => [colour, name]);
  if (report.by_operator.length > palette.size) entries.push(["--other", "all others"]);
  const { timing } = report;
  const unit = isTimed
    ? `Cycles, estimated for a ${timing.core} with ${timing.wait_states ? "the board's" : "no"} wait states: ${timing.trust}.`
    : "Nothing was timed, so the bars are MACs. Timing takes a run on QEMU.";
  const costOf = (step) => (isTimed ? (step.cycles ?? 0) : step.macs * step.runs + (step.npu?.macs ?? 0));
  return section(
    isTimed ? "Time per step" : "Work per step",
    charts.resetButton(),
    note(unit, "Drag across a chart to zoom."),
    barChart("The cost of each step", costOf),
    legend(entries),
    isTimed && stackedBar("Where the cycles go", "", report.cycles, causeParts(report)),
  );
}

function npuSection() {
  const jobs = steps.filter((step) => step.npu);
  if (jobs.length === 0) return null;
  const traffic = (memory, way) => (step) => step.npu.memories.find((use) => use.name === memory.name)?.[way] ?? 0;
  const cyclesBar = (rows, of, colourFor) => {
    const most = greatest(rows, (row) => of(row).cycles) || 1;
    return { title: "", value: (row) => of(row).cycles, show: (row) => bar(of(row).cycles / most, colourFor(row)) };
  };
  const operations = jobs.flatMap((step) => (step.npu.timeline ?? []).map((operation) => ({ ...operation, step })));
  const operationColumns = [
    countColumn("Step", (operation) => operation.step.index),
    countColumn("Offset", (operation) => operation.offset),
    textColumn("Operation", (operation) => operation.name),
    { title: "Output", value: (operation) => operation.output_shape && shapeText(operation.output_shape) },
    countColumn("Start", (operation) => operation.start),
    countColumn("NPU cycles", (operation) => operation.cycles),
    cyclesBar(operations, (operation) => operation, (operation) => colourOf(operation.step.operator)),
    countColumn("MACs", (operation) => operation.macs || null),
    { title: "Limited by", value: (operation) => operation.limited_by },
  ];
  const columns = [
    countColumn("Step", (step) => step.index),
    textColumn("Delegate", (step) => step.operator),
    ...timeColumns("NPU cycles", (step) => step.npu),
    cyclesBar(jobs, (step) => step.npu, (step) => colourOf(step.operator)),
    countColumn("Operations", (step) => step.npu.operations),
    countColumn("DMA transfers", (step) => step.npu.dma_transfers),
    countColumn("MACs", (step) => step.npu.macs),
    ...shownCall.npu.memories.flatMap((memory) =>
      ["read", "written"].map((way) => countColumn(`${memory.name} bytes ${way}`, traffic(memory, way))),
    ),
  ];
  const about = `${report.npu.name}, ${report.npu.memory_layout}. Its time is estimated for ${report.npu.timed_as}.`;
  return section("Work on the NPU", null, note(about), table(columns, jobs, 20).node, table(operationColumns, operations, 20).node);
}

// A tensor is drawn from the middle of the step that writes it to the middle of the last that reads it, so that an
// output does not hide the input that it overwrites.
function spanOf({ name, first_step: first, last_step: last }) {
  if (/^input \d+$/.test(name)) return [first, last + 0.5];
  return first === last ? [first + 0.3, last + 0.7] : [first + 0.5, last + 0.5];
}

function arenaSection() {
  const { bytes, blocks, cascades, in_use: inUse, state_bytes: state } = report.arena;
  const elsewhere = [
    state > 0 && `State takes ${bytesText(state)} more.`,
    report.npu && `The NPU's scratch, of ${bytesText(report.npu.scratch)}, holds the tensors that it reads and writes.`,
  ];
  if (blocks.length === 0) return section("Arena over time", null, note("Nothing lies in the arena.", ...elsewhere));
  const peak = greatest(inUse, (count) => count);
  const chart = charts.add({
    label: "Where each tensor lies in the arena, and for which steps",
    bytes: true,
    top: () => bytes,
    describe(step, offset) {
      const isHere = ({ first_step: first, last_step: last, offset: start, bytes: size }) =>
        first <= step && step <= last && start <= offset && offset < start + size;
      const blockText = ({ name, first_step: first, last_step: last, offset: start, bytes: size }) =>
        `${name}: ${bytesText(size)} at ${commas(start)}, steps ${first} to ${last}`;
      return [stepTitle(steps[step]), `${bytesText(inUse[step])} in use`, ...blocks.filter(isHere).map(blockText)];
    },
    paint({ pen, colour, x, y, box, stepWidth }) {
      pen.globalAlpha = 0.1;
      for (const cascade of cascades) box(cascade.first_step, cascade.last_step + 1, 0, bytes, "--text", 0);
      pen.globalAlpha = 0.8;
      for (const block of blocks.filter((each) => each.last_step >= charts.first && each.first_step < charts.end)) {
        box(...spanOf(block), block.offset, block.offset + block.bytes, colourOf(block.name), stepWidth > 6 ? 2 : 0);
      }
      pen.globalAlpha = 1;
      pen.strokeStyle = colour("--text");
      pen.lineWidth = 1.5;
      pen.beginPath();
      // Where steps share a pixel, the line follows the greatest of them.
      const stride = Math.ceil(2 / stepWidth);
      for (let step = charts.first; step < charts.end; step += stride) {
        const level = y(greatest(inUse.slice(step, Math.min(step + stride, charts.end)), (count) => count));
        pen.lineTo(x(step), level);
        pen.lineTo(x(step + stride), level);
      }
      pen.stroke();
    },
  });
  const about = note(
    "Each box is a tensor at its offset, in the colour of the operator that writes it, for as long as it lives.",
    `The line is the bytes in use: at most ${commas(peak)} of ${commas(bytes)}, in step ${inUse.indexOf(peak)}.`,
    cascades.length > 0 && "Shaded steps are a cascade: they run many times, on a few rows each, through line buffers.",
    ...elsewhere,
  );
  return section("Arena over time", charts.resetButton(), about, chart);
}

function planSection() {
  const { plans } = report.arena;
  if (plans.length < 2) return null;
  const [mostBytes, mostCycles] = [greatest(plans, (plan) => plan.bytes), greatest(plans, (plan) => plan.cycles)];
  const barColumn = (valueOf, most) => ({
    title: "",
    value: valueOf,
    show: (plan) => bar(valueOf(plan) / most, plan.chosen ? "--c0" : "--other"),
  });
  const columns = [
    countColumn("Arena bytes", (plan) => plan.bytes),
    barColumn((plan) => plan.bytes, mostBytes),
    countColumn("Cycles", (plan) => plan.cycles),
    barColumn((plan) => plan.cycles, mostCycles),
    countColumn("Cascades", (plan) => plan.cascades),
    { title: "", value: (plan) => (plan.chosen ? "this plan" : "") },
  ];
  const about = note("Other plans for this model; --max-ram chooses among them. The cycles are the planner's rougher estimate.");
  return section("RAM against cycles", null, about, table(columns, plans).node);
}

// `parts` are [colour, name, bytes].
function stackedBar(title, detail, capacity, allParts) {
  const parts = allParts.filter(([, , bytes]) => bytes > 0);
  const piece = ([colour, , bytes]) =>
    element("div", { style: `width: ${(100 * bytes) / capacity}%; background: var(${colour})` });
  return element(
    "div",
    {},
    element("h3", {}, `${title} `, element("span", { class: "faint" }, detail)),
    element("div", { class: "stack" }, parts.map(piece)),
    legend(parts.map(([colour, name, bytes]) => [colour, `${name} ${commas(bytes)}`])),
  );
}

function memorySection() {
  const { flash, ram, regions = [], memories = [] } = report;
  const colours = { image: "--c0", arena: "--c2", arena2: "--c2", arena3: "--c2", npu_scratch: "--c3", fast_scratch: "--c4" };
  const [scratch, fastScratch] = [report.npu?.scratch ?? 0, report.npu?.fast_scratch ?? 0];
  const needs = [
    stackedBar("Flash", bytesText(flash.code + flash.model), flash.code + flash.model, [
      [colours.image, "model image", flash.model],
      ["--c1", "code", flash.code],
    ]),
    stackedBar("RAM", bytesText(ram.total), ram.total, [
      [colours.arena, "arena", ram.arena - scratch - fastScratch],
      [colours.npu_scratch, "NPU scratch", scratch],
      [colours.fast_scratch, "fast scratch", fastScratch],
      ["--c5", "stack", ram.stack],
      ["--c6", "static data", ram.static],
    ]),
  ];
  const boardBars = memories.map(({ name, used, capacity }) => {
    const inside = regions.filter((region) => region.memory === name);
    const rest = used - inside.reduce((sum, region) => sum + region.bytes, 0);
    const parts = inside.map((region) => [colours[region.name] ?? "--other", region.name, region.bytes]);
    const detail = `${commas(used)} of ${bytesText(capacity)}, ${percent(used / capacity)}`;
    return stackedBar(name, detail, capacity, [...parts, ["--other", "all else", rest]]);
  });
  const addressText = (region) => `0x${region.address.toString(16).padStart(8, "0")}`;
  const columns = [
    textColumn("Region", (region) => region.name),
    textColumn("Memory", (region) => region.memory),
    { title: "Address", value: addressText },
    countColumn("Bytes", (region) => region.bytes),
  ];
  const onBoard = memories.length > 0 && [
    note(`The memories of ${report.board}. "All else" is the code, the stack, the static data and the test runner.`),
    element("div", { class: "memories" }, boardBars),
    table(columns, regions).node,
  ];
  const about = note("What the model needs.");
  return section("Memory regions", null, about, element("div", { class: "memories" }, needs), onBoard);
}

function comparisonSection() {
  const { comparison } = report;
  if (!comparison) return null;
  const changeText = ({ before, change }) => {
    if (!change) return change === 0 ? "no change" : "";
    const sign = change > 0 ? "+" : "\u2212";
    const share = before > 0 ? ` (${sign}${percent(Math.abs(change) / before)})` : "";
    return element("span", { class: change > 0 ? "bad" : "good" }, `${sign}${commas(Math.abs(change))}${share}`);
  };
  const tiles = Object.values(comparison.totals).map((total) =>
    tile(total.title[0].toUpperCase() + total.title.slice(1), commas(total.after) || "not counted", [
      element("div", {}, `was ${commas(total.before) || "not counted"}`),
      changeText(total),
    ]),
  );
  const unit = comparison.totals.cycles.change === null ? "instructions" : "cycles";
  const size = (pair) => (pair[unit].change === null ? null : Math.abs(pair[unit].change));
  const changed = comparison.steps.filter((pair) => pair.status !== "same").sort((a, b) => size(b) - size(a));
  const largest = greatest(changed, size) || 1;
  const change = (pair) => pair[unit].change;
  const both = (textOf) => (pair) =>
    [...new Set([pair.before, pair.after].filter(Boolean).map(textOf))].join("\n\u2192 ");
  const columns = [
    countColumn("Was", (pair) => pair.before?.step ?? null),
    countColumn("Step", (pair) => pair.after?.step ?? null),
    { title: "Status", value: (pair) => (pair.status === "changed" ? null : pair.status) },
    textColumn("Operator", both((step) => step.operator)),
    textColumn("Kernel", both((step) => step.kernel)),
    textColumn("Output", both((step) => shapeText(step.output_shape))),
    countColumn(`Before, in ${unit}`, (pair) => pair[unit].before),
    countColumn("After", (pair) => pair[unit].after),
    { title: "Change", number: true, value: change, show: (pair) => changeText(pair[unit]) },
    { title: "", value: size, show: (pair) => bar(size(pair) / largest, change(pair) > 0 ? "--bad" : "--good") },
  ];
  const about = note(
    `It ran ${comparison.method || "nothing"} on ${comparison.target}.`,
    comparison.steps.length === 0
      ? "It has no steps, so only the totals are compared."
      : `Steps that changed: ${commas(changed.length)} of ${commas(comparison.steps.length)}.`,
  );
  const title = nameCell(`Compared with ${fileName(comparison.file)}`);
  const changes = changed.length > 0 && table(columns, changed, 15).node;
  return section(title, null, about, element("div", { class: "tiles" }, tiles), changes);
}

function groupSection() {
  const kernelColours = new Map(steps.map((step) => [step.kernel, colourOf(step.operator)]));
  const views = [
    ["Operator", report.by_operator, (group) => colourOf(group.name)],
    ["Kernel", report.by_kernel, (group) => kernelColours.get(group.name)],
  ].map(([title, groups, colourFor], index) => {
    const columns = [textColumn(title, (group) => group.name), countColumn("Steps", (group) => group.steps)];
    const button = element("button", { onclick: () => choose(index) }, `By ${title.toLowerCase()}`);
    return { button, node: table([...columns, ...costColumns(groups, colourFor)], groups, 20).node };
  });
  function choose(chosen) {
    views.forEach(({ button, node }, index) => {
      button.setAttribute("aria-pressed", index === chosen);
      node.hidden = index !== chosen;
    });
  }
  choose(0);
  return section("Totals", views.map((view) => view.button), views.map((view) => view.node));
}

// The steps, and among them the operators that have none, each at the place of the step that follows it.
function stepRows() {
  const stepless = report.operators.filter((operator) => operator.steps.length === 0).reverse();
  const rows = [];
  const addSteplessBefore = (limit, place) => {
    while (stepless.length > 0 && stepless.at(-1).index < limit) {
      const { index, name, fate, fused_into: into } = stepless.pop();
      const kernel = into === null ? `(${fate})` : `(${fate} into #${into})`;
      rows.push({ index: null, place, operator_index: index, operator: name, kernel });
    }
  };
  for (const step of steps) {
    addSteplessBefore(step.operator_index ?? 0, step.index);
    rows.push({ ...step, place: step.index });
  }
  addSteplessBefore(Infinity, steps.length - 1);
  return rows;
}

function stepSection() {
  const rows = stepRows();
  const sourceOf = (row) => operators.get(row.operator_index)?.source;
  const faintIfIdle = (row, text) => element("span", { class: row.runs > 0 ? "" : "faint" }, text);
  const columns = [
    countColumn("Step", (row) => row.index),
    countColumn("#", (row) => row.operator_index),
    { title: "Operator", value: (row) => row.operator, show: (row) => nameCell(faintIfIdle(row, row.operator)) },
    {
      title: "Kernel",
      value: (row) => row.kernel,
      show: (row) => nameCell(faintIfIdle(row, row.runs === 0 ? `${row.kernel} (not run)` : row.kernel)),
    },
    ...costColumns(rows, (row) => colourOf(row.operator)),
    textColumn("Inputs", (row) => row.input_shapes?.map(shapeText).join("\n") ?? null),
    textColumn("Output", (row) => outputText(row) ?? null),
    {
      title: "Source",
      value: (row) => sourceText(sourceOf(row)),
      show: (row) =>
        sourceOf(row) && nameCell(sourceText(sourceOf(row)), element("div", { class: "faint" }, sourceOf(row).code)),
    },
  ];
  const { node, filter } = table(columns, rows);
  const hint = "Filter by operator, kernel or source";
  const search = element("input", { type: "search", placeholder: "Filter", "aria-label": hint, oninput: applyFilter });
  function applyFilter() {
    const wanted = search.value.trim().toLowerCase();
    const isInRange = (row) => !charts.zoomed || (charts.first <= row.place && row.place < charts.end);
    const textOf = (row) => `${row.operator}\n${row.kernel}\n${sourceText(sourceOf(row)) ?? ""}`.toLowerCase();
    filter((row) => isInRange(row) && textOf(row).includes(wanted));
  }
  charts.listeners.push(applyFilter);
  const about = note("# is the operator's index in the model. A click on a heading sorts by it.");
  return section("Steps", [charts.resetButton(), search], about, node);
}

function callSection() {
  if (report.calls.length < 2) return null;
  const columns = [
    countColumn("Call", (call) => call.index),
    textColumn("Method", (call) => call.method),
    { title: "Result", value: (call) => call.status },
    ...timeColumns("Cycles"),
  ];
  const calls = report.calls.map((call, index) => ({ ...call, index }));
  const about = note(`This page shows call ${report.call}; --call chooses another.`);
  return section("Calls", null, about, table(columns, calls, 20).node);
}

document.title = `${fileName(report.model)} on ${report.target}: ptekit profile`;
const hasSteps = steps.length > 0;
const parts = [
  heading(),
  totals(),
  comparisonSection(),
  hasSteps && timeSection(),
  npuSection(),
  hasSteps && arenaSection(),
  planSection(),
  memorySection(),
  hasSteps && groupSection(),
  stepSection(),
  callSection(),
];
document.querySelector("main").replaceChildren(...parts.filter(Boolean));
