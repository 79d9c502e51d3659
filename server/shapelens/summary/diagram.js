
"use strict";
// Draws the grids that layout.py made. Every name from the user's code is set as text, never as markup.
const CHARACTER = 7.3, ROW_GAP = 38, COLUMN_GAP = 22, PADDING = 14, HEADING = 26, LONGEST_LABEL = 44;

function draw(parent, tag, attributes, text) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text) element.textContent = text;
  return element;
}

const clipped = text => text.length > LONGEST_LABEL ? text.slice(0, LONGEST_LABEL - 1) + "\u2026" : text;
const widthOf = text => clipped(text).length * CHARACTER;
const subtitle = node => [node.kind, node.size].filter(Boolean).join(" \u00b7 ");
const heading = node => "\u25be " + (node.name === node.kind ? "" : node.name + "  ") + subtitle(node);

class Diagram {
  // `choices` holds, by name, the blocks that the reader has folded or unfolded. It outlives the diagram.
  constructor(call, figure, choices, onPoint, onChoose) {
    Object.assign(this, { call, choices, onPoint, onChoose });
    this.svg = draw(figure, "svg", { role: "group", "aria-label": call.title });
  }

  unfold(depth) {
    const visit = (block, left) => {
      for (const [id] of block.grid.cells) {
        const node = this.call.nodes[id];
        if (node && node.grid) {
          node.isOpen = this.choices.get(node.key) ?? left > 0;
          visit(node, left - 1);
        }
      }
    };
    visit(this.call.top, depth);
    this.render();
  }

  // The size of a node, and for an open block the place of everything in it.
  measure(node) {
    if (!node) return { width: 0, height: 0 };
    if (!node.kind) return { width: widthOf(node.name) + 22, height: 22 };
    if (!node.isOpen) return { width: Math.max(widthOf(node.name) + 16, widthOf(subtitle(node)), 110) + 22, height: 40 };
    const inner = this.place(node.grid);
    const width = Math.max(inner.width, widthOf(heading(node))) + 2 * PADDING;
    // The edge that comes from above meets the entry.
    const left = PADDING + (inner.boxes.find(box => box.id === "entry")?.x ?? inner.width / 2);
    return { width, height: inner.height + HEADING + PADDING, left, inner };
  }

  // Keeps the grid's columns in order, and moves them apart until nothing in a row overlaps.
  place(grid) {
    const boxes = new Map(grid.cells.map(([id, column, row]) =>
      [id, { id, column, row, label: 0, ...this.measure(this.call.nodes[id]) }]));
    const lanes = new Map(), arrivals = new Map(), entries = grid.edges.filter(edge => edge.from === "entry").length;
    for (const { to, through } of grid.edges) {
      arrivals.set(to, (arrivals.get(to) ?? 0) + 1);
      for (const [column, row] of through) lanes.set(`${column} ${row}`, { column, row, width: 0, height: 0, label: 0 });
    }
    const routes = grid.edges.map(edge => {
      const bends = edge.through.map(([column, row]) => lanes.get(`${column} ${row}`));
      const stops = [boxes.get(edge.from), ...bends, boxes.get(edge.to)];
      const hasLabel = !bends.length || edge.from !== "entry" || entries < 2;
      const isJoin = !bends.length && arrivals.get(edge.to) > 1;
      const labelled = stops[isJoin ? 0 : 1];
      if (hasLabel) labelled.label = Math.max(labelled.label, widthOf(edge.shape) * 0.92 + 8);
      return { stops, shape: hasLabel ? edge.shape : "", isJoin };
    });
    const all = [...boxes.values(), ...lanes.values()];
    const columns = new Map(), ends = new Map(), heights = [];
    for (const box of all.sort((a, b) => a.column - b.column)) {
      if (!columns.has(box.column)) columns.set(box.column, []);
      columns.get(box.column).push(box);
      box.left ??= box.width / 2;
      heights[box.row] = Math.max(heights[box.row] || 0, box.height);
    }
    let x = 0, width = 0, y = 0;
    for (const column of columns.values()) {
      for (const box of column) x = Math.max(x, (ends.get(box.row) ?? -COLUMN_GAP) + COLUMN_GAP + box.left);
      for (const box of column) {
        box.x = x;
        ends.set(box.row, x + Math.max(box.width - box.left, box.label));
        width = Math.max(width, ends.get(box.row));
      }
    }
    const tops = Array.from(heights, height => (y += (height || 0) + ROW_GAP) - (height || 0) - ROW_GAP);
    for (const box of all) {
      box.top = tops[box.row];
      box.bottom = box.top + heights[box.row];
    }
    return { boxes: [...boxes.values()], routes, width, height: Math.max(y - ROW_GAP, 0) };
  }

  render(focused) {
    const placed = this.place(this.call.top.grid);
    this.svg.replaceChildren();
    this.svg.setAttribute("width", placed.width + 4);
    this.svg.setAttribute("height", placed.height + 4);
    this.drawInside(draw(this.svg, "g", { transform: "translate(2 2)" }), placed);
    if (focused) focused.element.focus({ preventScroll: true });
  }

  drawInside(parent, placed) {
    for (const route of placed.routes) this.drawEdge(parent, route);
    for (const box of placed.boxes) this.drawNode(parent, box);
    const labelled = new Set();
    for (const { stops: [first, next], shape, isJoin } of placed.routes) {
      const [x, y] = isJoin ? [first.x, first.bottom + 9] : [next.x, next.top - 12];
      if (!shape || labelled.has(`${x} ${next.row}`)) continue;
      labelled.add(`${x} ${next.row}`);
      draw(parent, "text", { x: x + 7, y, class: "faint start shape" }, clipped(shape));
    }
  }

  drawEdge(parent, { stops, isJoin }) {
    const kind = stops.length > 2 ? " skip" : "", last = stops.at(-1);
    let path = `M${stops[0].x} ${stops[0].top + stops[0].height}`;
    stops.slice(1).forEach((stop, index) => {
      // An edge turns early as it leaves a node, and late as it arrives, which keeps it clear of the labels.
      const from = stops[index], isLate = stop === last && (index > 0 || isJoin);
      const start = from.bottom + (isLate ? 16 : 0), end = start + 16;
      path += `V${start}C${from.x} ${end} ${stop.x} ${start} ${stop.x} ${end}V${stop.top}`;
    });
    draw(parent, "path", { d: path, class: "edge" + kind });
    draw(parent, "path", { d: `M${last.x} ${last.top}l-3.5 -6h7z`, class: "tip" + kind });
  }

  drawNode(parent, { id, x, left, top, width, height, inner }) {
    const node = this.call.nodes[id];
    if (!node) return;
    const kind = node.isPort ? "port" : inner ? "open" : node.grid ? "closed" : node.size ? "weighted" : "plain";
    const group = node.element = draw(parent, "g", { transform: `translate(${x - left} ${top})`, class: kind });
    draw(group, "rect", { width, height, rx: node.kind ? 7 : 11 });
    if (!node.kind) {
      draw(group, "text", { x: width / 2, y: 11 }, clipped(node.name));
    } else if (inner) {
      draw(group, "text", { x: 10, y: 13, class: "start" }, clipped(heading(node)));
      this.drawInside(draw(group, "g", { transform: `translate(${PADDING} ${HEADING + 4})` }), inner);
    } else {
      draw(group, "text", { x: width / 2, y: 13 }, (node.grid ? "\u25b8 " : "") + clipped(node.name));
      draw(group, "text", { x: width / 2, y: 29, class: "faint" }, clipped(subtitle(node)));
    }
    this.listen(group, node);
  }

  listen(group, node) {
    const on = (name, action) => group.addEventListener(name, event => {
      event.stopPropagation();
      action(event);
    });
    const choose = () => {
      this.onChoose(node);
      if (!node.grid) return;
      this.choices.set(node.key, node.isOpen = !node.isOpen);
      this.render(node);
    };
    if (node.kind || node.location) group.setAttribute("tabindex", 0);
    if (node.location) group.classList.add("linked");
    if (node.grid) {
      group.setAttribute("role", "button");
      group.setAttribute("aria-expanded", node.isOpen);
    }
    for (const name of ["mouseover", "focusin"]) on(name, () => this.onPoint(node));
    on("click", choose);
    on("keydown", event => event.key === "Enter" && choose());
  }
}
