"use strict";
const canvas = document.getElementById("slots");
const readout = document.getElementById("readout");
const slots = Number(canvas.dataset.slots);
const run = Number(canvas.dataset.run);
// Two bytes to a cell: its use, and its fill in percent.
const cells = atob(canvas.dataset.cells.replaceAll("-", "+").replaceAll("_", "/"));
const count = cells.length / 2;
const useOf = (i) => cells.charCodeAt(2 * i);
const fillOf = (i) => cells.charCodeAt(2 * i + 1);
const hint = "Point at a square to see which slots it is.";
let uses, side, columns;

function readLegend() {
  uses = [];
  for (const item of document.querySelectorAll(".legend li")) {
    const name = item.querySelector("span").textContent;
    const colour = getComputedStyle(item.querySelector("i")).color;
    uses[item.dataset.use] = { name, colour, hasFill: !["free", "damaged", "metadata"].includes(name) };
  }
}

function draw() {
  readLegend();
  const width = Math.max(canvas.parentElement.clientWidth, 64);
  const scale = Math.ceil(devicePixelRatio);
  side = Math.max(2, Math.min(24, Math.round(Math.sqrt((width * 380) / count))));
  columns = Math.floor(width / side);
  const height = Math.ceil(count / columns) * side;
  canvas.width = columns * side * scale;
  canvas.height = height * scale;
  canvas.style.width = `${columns * side}px`;

  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  const inner = side - (side >= 12 ? 2 : side >= 5 ? 1 : 0);
  const corner = (i) => [(i % columns) * side, Math.floor(i / columns) * side];
  const damaged = [];
  for (let i = 0; i < count; i++) {
    const use = uses[useOf(i)];
    pen.fillStyle = use.colour;
    pen.globalAlpha = use.hasFill ? 0.2 + 0.8 * (fillOf(i) / 100) ** 1.5 : 1;
    pen.fillRect(...corner(i), inner, inner);
    if (use.name === "damaged") damaged.push(i);
  }
  // One small square would be lost among the others, so a few get rings.
  pen.globalAlpha = 1;
  for (const i of side < 12 && damaged.length <= 100 ? damaged : []) {
    const [x, y] = corner(i);
    for (const [colour, thickness] of [[getComputedStyle(document.body).backgroundColor, 5], [uses[useOf(i)].colour, 2.5]]) {
      pen.beginPath();
      pen.arc(x + inner / 2, y + inner / 2, side / 2 + 6, 0, 2 * Math.PI);
      pen.strokeStyle = colour;
      pen.lineWidth = thickness;
      pen.stroke();
    }
  }
  readout.textContent = hint;
}

function describe(i) {
  if (i < 0 || i >= count) return hint;
  const use = uses[useOf(i)];
  const first = i * run;
  const last = Math.min(first + run, slots) - 1;
  const where = first === last ? `Slot ${first}` : `Slots ${first} to ${last}`;
  return `${where}: ${use.name}` + (use.hasFill ? `, ${fillOf(i)}% full` : "");
}

canvas.addEventListener("pointermove", (event) => {
  readout.textContent = describe(Math.floor(event.offsetY / side) * columns + Math.floor(event.offsetX / side));
});
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
draw();
