
// The page around the diagrams. In VS Code it gets a new summary after each edit, and says what was clicked.
const editor = window.acquireVsCodeApi?.();
const main = add(document.body, "main"), views = new Map();

function add(parent, tag, text, className) {
  const element = parent.appendChild(document.createElement(tag));
  if (text) element.textContent = text;
  if (className) element.className = className;
  return element;
}

function list(parent, pairs) {
  parent.replaceChildren();
  for (const [label, value] of pairs.filter(pair => pair[1])) {
    add(parent, "dt", label.trim(), label.startsWith(" ") ? "part" : "");
    add(parent, "dd", value);
  }
}

// `view` is what the reader has done to this call's diagram.
function showCall(call, view) {
  const section = add(main, "section"), aside = add(section, "aside"), figure = add(section, "figure");
  add(aside, "h1", call.title);
  list(add(aside, "dl"), call.totals);
  for (const note of call.notes) add(aside, "p", note, "remark");
  for (const [text, depth] of [["Unfold all", Infinity], ["Fold all", 1]]) {
    add(aside, "button", text).addEventListener("click", () => {
      view.choices.clear();
      diagram.unfold(view.depth = depth);
    });
  }
  const details = add(aside, "dl", "", "details");
  const onChoose = ({ location }) => location && editor?.postMessage({ location });
  const diagram = new Diagram(call, figure, view.choices, node => list(details, node.details ?? []), onChoose);
  diagram.unfold(view.depth);
  const start = figure.querySelector(".port")?.getBoundingClientRect(), frame = figure.getBoundingClientRect();
  figure.scrollLeft = view.left ?? (start ? (start.left + start.right - frame.left - frame.right) / 2 : 0);
  figure.addEventListener("scroll", () => view.left = figure.scrollLeft);
}

function show({ calls, remarks, depth }) {
  const top = scrollY;
  main.replaceChildren();
  for (const remark of remarks) add(main, "p", remark, "remark");
  calls.forEach((call, index) => {
    const key = `${index} ${call.nodes[call.model].kind}`;
    if (!views.has(key)) views.set(key, { depth, choices: new Map() });
    showCall(call, views.get(key));
  });
  scrollTo(0, top);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
function followTheme() {
  const isDark = editor ? !document.body.className.includes("-light") : prefersDark.matches;
  document.documentElement.classList.toggle("dark", isDark);
}
prefersDark.addEventListener("change", followTheme);
new MutationObserver(followTheme).observe(document.body, { attributeFilter: ["class"] });
followTheme();

show(JSON.parse(document.getElementById("summary").textContent));
if (editor) {
  addEventListener("message", event => show(event.data));
  editor.postMessage({});
}
