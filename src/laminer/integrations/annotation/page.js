// Offsets count code points, as in Python. A span is [start, end, label].

const $ = (id) => document.getElementById(id);
const LABEL_KEYS = [..."1234567890qwertyiopadghjklzxcvnm"];

let status = null;
let shown = null; // the text on the page, as the server gave it
let spans = [];
let edits = []; // the spans before each change to this text
let selection = null; // the indices of the word where it began, and of the one where it ends
let firstTap = null; // the word from which a second tap selects
let isBusy = false;
const drafts = new Map(); // the edits of texts that were left without a decision

async function request(path, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, body && { ...options, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Start laminer annotate again; all accepted texts are saved.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(typeof answer.detail === "string" ? answer.detail : response.statusText);
  showStatus(answer.status);
  return answer;
}

// One at a time, so that a second key press cannot decide a text that nobody has seen.
async function act(action) {
  if (isBusy) return;
  isBusy = true;
  try {
    await action();
    $("problem").textContent = "";
  } catch (error) {
    $("problem").textContent = error.message;
  }
  isBusy = false;
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function coloured(made, label) {
  made.style.setProperty("--colour", status.labels.find((own) => own.name === label)?.colour ?? "#ccc");
  return made;
}

const counted = (n, one, several = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : several}`;

// The text

function show(text) {
  if (shown && edits.length) drafts.set(shown.key, { spans, edits });
  shown = text;
  ({ spans, edits } = drafts.get(text?.key) ?? { spans: text?.spans ?? [], edits: [] });
  drafts.delete(text?.key);
  selection = firstTap = null;
  $("about").textContent = description();
  drawText();
  $("text").focus({ preventScroll: true });
  if ($("text").getBoundingClientRect().top < 0) scrollTo(0, 0);
}

function description() {
  if (!shown) return `There are no texts left. To make a model, run: laminer train ${status.file} -o MODEL`;
  if (shown.position !== null) return `Text ${shown.position + 1} of those labelled. Accept saves your changes.`;
  if (shown.held_out) return "This text was drawn at random to measure the model, so it has no suggestions.";
  return shown.spans.length ? "Check the dashed suggestions, and mark what they miss." : "Mark every entity.";
}

function wordsOf([start, end]) {
  const first = shown.words.findIndex((word) => word[1] > start);
  return [first, shown.words.findLastIndex((word) => word[0] < end)];
}

function drawText() {
  const characters = [...(shown?.text ?? "")];
  const piece = (start, end) => characters.slice(start, end).join("");
  const starting = new Map(spans.toSorted((a, b) => a[1] - b[1]).map((span) => [wordsOf(span)[0], span]));
  const whole = new DocumentFragment();
  let [parent, last, offset] = [whole, -1, 0];
  shown?.words.forEach(([start, end], index) => {
    if (index > last) parent = whole;
    parent.append(piece(offset, start));
    if (index > last && starting.has(index)) {
      const span = starting.get(index);
      const isSuggested = shown.position === null && shown.spans.includes(span);
      parent = coloured(element("mark", { className: isSuggested ? "suggested" : "" }), span[2]);
      parent.dataset.label = span[2];
      whole.append(parent);
      last = wordsOf(span)[1];
    }
    const word = element("span", {}, piece(start, end));
    word.dataset.index = index;
    parent.append(word);
    offset = end;
  });
  whole.append(piece(offset));
  $("text").replaceChildren(whole);
  select(selection);
}

const wordElements = () => [...$("text").querySelectorAll("span")];
const selectedWords = () => selection.toSorted((a, b) => a - b);

function select(words) {
  selection = words;
  const [first, last] = words ? selectedWords() : [0, -1];
  const all = wordElements();
  all.forEach((word, index) => word.classList.toggle("selected", first <= index && index <= last));
  const label = all[first]?.closest("mark")?.dataset.label ?? "";
  const chosen = all.slice(first, last + 1).map((word) => word.textContent);
  $("selected").textContent = words ? `${chosen.join(" ")} ${label}` : "";
  enableButtons();
}

function enableButtons() {
  $("accept").disabled = $("skip").disabled = !shown;
  $("remove").disabled = !selection;
  $("back").disabled = (shown?.position ?? status.labelled) === 0;
  $("forward").disabled = (shown?.position ?? null) === null;
}

function takeMouseSelection() {
  const dragged = getSelection();
  if (dragged.isCollapsed || !dragged.rangeCount) return false;
  const range = dragged.getRangeAt(0);
  const isInside = ({ firstChild: node }) =>
    range.intersectsNode(node) &&
    !(range.endContainer === node && range.endOffset === 0) &&
    !(range.startContainer === node && range.startOffset === node.length);
  const touched = wordElements().filter(isInside).map((word) => Number(word.dataset.index));
  if (!touched.length) return false;
  dragged.removeAllRanges();
  select([touched[0], touched.at(-1)]);
  return true;
}

function point(event) {
  if (takeMouseSelection()) return;
  const [word, mark] = ["span", "mark"].map((name) => event.target.closest(name));
  const index = Number((word ?? mark?.querySelector("span"))?.dataset.index);
  const from = event.shiftKey ? selection?.[0] ?? null : firstTap;
  firstTap = null;
  if (Number.isNaN(index)) return select(null);
  if (from !== null) return select([from, index]);
  if (mark) {
    const own = [...mark.querySelectorAll("span")].map((each) => Number(each.dataset.index));
    if (String(selection) !== String([own[0], own.at(-1)])) return select([own[0], own.at(-1)]);
  }
  if (event.pointerType === "touch") firstTap = index;
  select([index, index]);
}

function moveTo(words) {
  select(words);
  wordElements()[words[1]].scrollIntoView({ block: "nearest" });
}

function moveByWord(step, extend) {
  const n = shown?.words.length;
  if (!n) return;
  if (getComputedStyle($("text")).direction === "rtl") step = -step;
  const from = !selection ? (step > 0 ? -1 : n) : extend ? selection[1] : selectedWords()[Number(step > 0)];
  const to = Math.min(Math.max(from + step, 0), n - 1);
  moveTo([extend && selection ? selection[0] : to, to]);
}

function moveByEntity(step) {
  const entities = spans.map(wordsOf).sort((a, b) => step * (a[0] - b[0]));
  const next = entities.find(([first]) => !selection || step * (first - selectedWords()[0]) > 0);
  if (entities.length) moveTo(next ?? entities[0]);
}

// A label of null only removes what the selection touches.
function mark(label) {
  takeMouseSelection();
  if (!selection || isBusy) return;
  const [first, last] = selectedWords();
  const [start, end] = [shown.words[first][0], shown.words[last][1]];
  const others = spans.filter((span) => span[1] <= start || end <= span[0]);
  if (label === null && others.length === spans.length) return;
  edits.push(spans);
  spans = label === null ? others : [...others, [start, end, label]];
  firstTap = null;
  drawText();
}

// Decisions

const load = async (path, body) => show((await request(path, body)).text);
const pathTo = (position) => (position < status.labelled ? `labelled/${position}` : "next");

function decide(chosen) {
  if (!shown) return;
  act(async () => {
    const { key, position } = shown;
    const { text } = await request("decisions", { key, spans: chosen });
    edits = [];
    if (position === null) show(text);
    else await load(pathTo(chosen ? position + 1 : position));
  });
}

const actions = {
  accept: () => decide(spans),
  skip: () => decide(null),
  remove: () => mark(null),
  undo() {
    if (!edits.length) return act(() => load("undo", {}));
    spans = edits.pop();
    drawText();
  },
  back: () => act(() => load(pathTo((shown?.position ?? status.labelled) - 1))),
  forward: () => act(() => load(pathTo(shown.position + 1))),
  add() {
    $("new-label").hidden = false;
    $("label-name").focus();
  },
};

function closeLabelForm() {
  $("new-label").hidden = true;
  $("new-label").reset();
  $("text").focus({ preventScroll: true });
}

// Progress

function showStatus(now) {
  const hadLabels = JSON.stringify(status?.labels);
  status = now;
  if (JSON.stringify(now.labels) !== hadLabels) $("labels").replaceChildren(...now.labels.map(labelButton));
  const [labelled, skipped, left] = [now.labelled, now.skipped, now.left].map((n) => n.toLocaleString("en"));
  $("progress").textContent = `${labelled} saved in ${now.file} · ${skipped} skipped · ${left} left`;
  const model = now.trained_on ? `The model has learned from ${counted(now.trained_on, "text")}.` : "";
  $("model").textContent = `${model} ${now.problem ?? (now.training ? "A new model is being trained." : "")}`;
  const last = now.curve.at(-1);
  const percent = (share) => Math.round(100 * share);
  $("score").textContent = last
    ? `F1 ${percent(last.f1)} ± ${percent(last.margin)}, on ${counted(now.held_out_entities, "entity", "entities")} in ` +
      `${counted(now.held_out_texts, "random text")} that you labelled without suggestions.`
    : "Every fifth text is drawn at random and kept from the model. Its score on those will appear here.";
  drawCurve(now.curve);
}

function labelButton({ name, count }, index) {
  const key = index < LABEL_KEYS.length ? element("kbd", {}, LABEL_KEYS[index].toUpperCase()) : "";
  const parts = [key, " ", element("bdi", {}, name), " ", element("small", {}, count)];
  return coloured(element("button", { onclick: () => mark(name) }, ...parts), name);
}

function drawCurve(points) {
  $("curve").toggleAttribute("hidden", !points.length);
  const shape = (name, attributes, text = "") => {
    const made = document.createElementNS($("curve").namespaceURI, name);
    for (const pair of Object.entries(attributes)) made.setAttribute(...pair);
    made.append(text);
    return made;
  };
  const most = Math.max(10, ...points.map((point) => point.texts));
  const x = (texts) => 28 + (264 * texts) / most;
  const y = (f1) => 146 - 138 * Math.min(Math.max(f1, 0), 1);
  const edge = (side) => points.map((point) => [x(point.texts), y(point.f1 + side * point.margin)]);
  $("curve").replaceChildren(
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((f1) => [
      shape("line", { x1: x(0), x2: x(most), y1: y(f1), y2: y(f1) }),
      shape("text", { x: 22, y: y(f1) + 4, "text-anchor": "end" }, 100 * f1),
    ]),
    shape("text", { x: x(0), y: 164 }, 0),
    shape("text", { x: x(most), y: 164, "text-anchor": "end" }, `${most} training texts`),
    shape("polygon", { points: [...edge(1), ...edge(-1).reverse()].join(" ") }),
    shape("polyline", { points: edge(0).join(" ") }),
    ...edge(0).map(([cx, cy]) => shape("circle", { cx, cy, r: 3 })),
  );
}

// Input

function keyAction(event) {
  const key = event.key.toLowerCase();
  const press = (id) => () => event.repeat || $(id).click();
  if (event.ctrlKey || event.metaKey || event.altKey) return key === "z" && !event.shiftKey && press("undo");
  if (key === "enter" && event.target.matches("button")) return null;
  // Some keyboards have other signs on the row of digits.
  const digit = key === "+" ? null : /^Digit(\d)$/.exec(event.code)?.[1];
  const label = status.labels[LABEL_KEYS.indexOf(digit ?? key)];
  if (label) return () => mark(label.name);
  return {
    enter: press("accept"),
    s: press("skip"),
    backspace: actions.remove,
    delete: actions.remove,
    u: press("undo"),
    b: press("back"),
    f: press("forward"),
    "+": actions.add,
    escape: () => select(null),
    arrowleft: () => moveByWord(-1, event.shiftKey),
    arrowright: () => moveByWord(1, event.shiftKey),
    arrowup: spans.length && (() => moveByEntity(-1)),
    arrowdown: spans.length && (() => moveByEntity(1)),
  }[key];
}

addEventListener("keydown", (event) => {
  if (event.target === $("label-name")) return event.key === "Escape" && closeLabelForm();
  const action = status && keyAction(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("beforeunload", (event) => edits.length && event.preventDefault());
// A click must not leave the focus on a button, where Enter would press it again.
for (const id of ["labels", "actions"]) $(id).addEventListener("mousedown", (event) => event.preventDefault());
for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
$("text").addEventListener("click", point);
$("text").addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault());
$("new-label").addEventListener("submit", (event) => {
  event.preventDefault();
  act(async () => {
    await request("labels", { name: $("label-name").value });
    closeLabelForm();
  });
});

await act(() => load("next"));
setInterval(() => isBusy || request("status").catch(() => {}), 2000);
