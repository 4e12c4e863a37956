"use strict";

const PAGE_SIZE = 200;
const OPEN_FAILURES = 5;
const PROJECT_BARS = 8;
const OPEN_SOURCE_LINES = 500;

const byId = id => document.getElementById(id);
const run = JSON.parse(byId("data").textContent);

// Strings among the children become text nodes, never markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const number = count => count.toLocaleString("en");

function duration(ms) {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 59950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function showHeader() {
  document.title = byId("title").textContent = run.title;
  byId("title").className = run.failed ? "bad" : "good";
  const facts = [run.totals, duration(run.duration), `${run.started.slice(0, 16).replace("T", " ")} UTC`];
  if (run.base) facts.push(`against ${run.base}`);
  byId("facts").textContent = facts.join(" · ");
  byId("saving").textContent = run.saving;
}

function showTime() {
  const whole = item => item.timeRun + item.timeSkipped;
  const sum = key => run.modules.reduce((total, module) => total + module[key], 0);
  const total = { timeRun: sum("timeRun"), timeSkipped: sum("timeSkipped") };
  byId("time").hidden = whole(total) === 0;

  const [ran, skipped] = run.shadow ? ["Would run", "Would not be selected"] : ["Run", "Not selected"];
  const captions = item => [
    `${ran}: ${duration(item.timeRun)}`,
    ...item.timeSkipped > 0 ? [`${skipped}: ${duration(item.timeSkipped)}, as recorded`] : [],
  ];
  const bar = (item, scale, className) => {
    const parts = [["run", item.timeRun], ["skip", item.timeSkipped]].map(([kind, time]) => {
      const part = element("div", kind);
      part.style.width = `${100 * time / scale}%`;
      return part;
    });
    const node = element("div", className, ...parts);
    node.title = captions(item).join("; ");
    node.setAttribute("role", "img");
    return node;
  };

  byId("legend").append(...captions(total).map(
    (caption, index) => element("span", "", element("span", index === 0 ? "key run" : "key skip"), caption)));
  byId("bars").append(bar(total, whole(total), "bar total"));
  const longest = run.modules.filter(whole).sort((a, b) => whole(b) - whole(a)).slice(0, PROJECT_BARS);
  for (const module of longest.length > 1 ? longest : []) {
    byId("bars").append(element("small", "quiet", module.name), bar(module, whole(longest[0]), "bar"));
  }
}

function showLists() {
  for (const [heading, items] of run.lists.filter(([, items]) => items.length > 0)) {
    const list = element("ul", "");
    items.forEach(item => list.append(element("li", "", item)));
    const node = element("details", "", element("summary", "", `${heading} (${number(items.length)})`), list);
    node.open = !run.failed && items.length <= 3; // Nothing may push failures off the first screen.
    byId("lists").append(node);
  }
}

function createSourceLine([lineNumber, state, text, listIndex, takenCount, branchCount], previousLine) {
  const names = run.coverage.classLists[listIndex];
  const classes = element("div", "classes");
  if (names.length > 1) {
    const list = element("ul", "");
    const details = element("details", "", element("summary", "", `${number(names.length)} classes`), list);
    details.addEventListener("click", () => list.replaceChildren(...names.map(name => element("li", "", name))), { once: true });
    classes.append(details);
  } else {
    classes.append(...names);
  }
  if (state === "covered" && takenCount < branchCount) {
    classes.append(element("div", "bad", `${takenCount} of ${branchCount} branches taken`));
  }
  const hasGap = previousLine && previousLine[0] + 1 < lineNumber;
  return element("div", `code ${state}${hasGap ? " gap" : ""}`, element("span", "", String(lineNumber)),
    element("span", "mark", state === "unchanged" ? "" : state), element("code", "", text), classes);
}

// The lines of a file are created when it is first opened.
function createSourceFile(file, isOpen) {
  const counts = ["covered", "uncovered", "unknown"].filter(state => file.counts[state] > 0)
    .map(state => element("span", { covered: "good", uncovered: "bad" }[state], `${number(file.counts[state])} ${state}`));
  const source = element("div", "source");
  const node = element("details", "file", element("summary", "", element("b", "", file.path), ...counts), source);
  const showLines = () => {
    if (source.childElementCount > 0) return;
    file.lines.forEach((line, index) => source.append(createSourceLine(line, file.lines[index - 1])));
  };
  node.addEventListener("click", showLines);
  node.open = isOpen;
  if (isOpen) showLines();
  return node;
}

function showCoverage() {
  const coverage = run.coverage;
  if (!coverage) return;
  byId("coverage").hidden = false;
  byId("figures").append(element("p", "", coverage.suite), element("p", "", coverage.diff),
    ...coverage.gate ? [element("p", coverage.failsGate ? "state bad" : "state good", coverage.gate)] : [],
    ...coverage.unknown.map(text => element("p", "bad", `Unknown: ${text}`)));
  for (const file of coverage.files) {
    file.counts = { covered: 0, uncovered: 0, unknown: 0, changed: 0, unchanged: 0 };
    file.lines.forEach(([, state]) => file.counts[state]++);
  }
  // Nothing may push failures off the first screen.
  let lineCount = run.failed ? Infinity : 0;
  for (const file of coverage.files.sort((a, b) => b.counts.uncovered - a.counts.uncovered)) {
    lineCount += file.lines.length;
    byId("files").append(createSourceFile(file, lineCount <= OPEN_SOURCE_LINES));
  }
  if (run.failed) byId("results").after(byId("coverage"));
  if (!coverage.hasTests) {
    document.title = byId("title").textContent = "Coverage report";
    byId("title").className = coverage.failsGate ? "bad" : "";
    byId("facts").textContent = run.base ? `Against ${run.base}` : "";
    byId("results").hidden = true;
  }
}

// Every view is a list of rows: { state, name, note, time, details, rank }, shown by rank and then slowest first.
function views() {
  const place = module => run.modules.length > 1 ? module.name : "";
  const tests = run.modules.flatMap(module => module.tests.map(([name, state, time, details]) => {
    const rank = state === "passed" ? 2 : state === "skipped" ? 1 : 0;
    return { state, name, time, details, rank, note: place(module), tone: ["bad", "quiet", "good"][rank] };
  }));
  const classes = run.modules.flatMap(module => module.classes.map(([name, state, time, reason]) => {
    const rank = state === "selected" ? 0 : 1;
    return { state, name, time, rank, note: [reason, place(module)].filter(Boolean).join(" · "), tone: rank ? "quiet" : "" };
  }));
  const projects = run.modules.map(module => {
    const failed = module.tests.some(([, state]) => state !== "passed" && state !== "skipped");
    const [state, tone, rank] = failed ? ["failed", "bad", 0] : module.results ? ["ran", "", 1] : ["not selected", "quiet", 2];
    const note = [module.plan, module.results].filter(Boolean).join(" · ");
    return { state, tone, rank, note, name: module.name, time: module.results ? module.timeRun : module.timeSkipped };
  });
  return [["Tests", tests], ["Classes", classes], ["Projects", projects]]
    .filter(([name, rows]) => rows.length > 0 || name === "Tests")
    .map(([name, rows]) => ({ name, rows: rows.sort((a, b) => a.rank - b.rank || b.time - a.time) }));
}

function rowElement(row, index) {
  const cells = [
    element("span", `state ${row.tone}`, row.state),
    element("span", "", element("span", "name", row.name), element("small", "", row.note)),
    element("span", "quiet", duration(row.time)),
  ];
  if (!row.details?.length) return element("div", "row", element("div", "line", ...cells));
  const texts = row.details.flatMap(([heading, text]) => [element("h3", "", heading), element("pre", "", text)]);
  const node = element("details", "row", element("summary", "line", ...cells), element("div", "detail", ...texts));
  node.open = row.rank === 0 && index < OPEN_FAILURES;
  return node;
}

function matches(row, words) {
  row.text ??= [row.state, row.name, row.note, ...(row.details ?? []).map(([, text]) => text)].join("\n").toLowerCase();
  return words.every(word => row.text.includes(word));
}

function showRows() {
  const all = views();
  let view = all.find(candidate => candidate.rows.length > 0) ?? all[0];
  let found = [];

  const showMore = () => {
    const start = byId("rows").childElementCount;
    const end = Math.min(start + PAGE_SIZE, found.length);
    byId("rows").append(...found.slice(start, end).map((row, index) => rowElement(row, start + index)));
    byId("count").textContent = found.length > 0 ? `Showing ${number(end)} of ${number(found.length)}` : "Nothing to show";
    byId("more").hidden = end === found.length;
  };
  const search = () => {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    found = words.length > 0 ? view.rows.filter(row => matches(row, words)) : view.rows;
    all.forEach(other => other.button.setAttribute("aria-pressed", other === view));
    byId("rows").replaceChildren();
    showMore();
  };

  for (const other of all) {
    other.button = element("button", "", `${other.name} (${number(other.rows.length)})`);
    other.button.addEventListener("click", () => {
      view = other;
      search();
    });
    byId("views").append(other.button);
  }
  byId("search").addEventListener("input", search);
  byId("more").addEventListener("click", showMore);
  search();
}

showHeader();
showTime();
showLists();
showCoverage();
showRows();
