const METHOD_COLORS = ["#2a7de1", "#e1772a", "#2aa876", "#b455d6", "#d6455d", "#8a8a2a"];
const ERROR_FOR_WHITE = 32;
const byId = (id) => document.getElementById(id);
const methods = [...new Set(data.rows.map((row) => row.method))];
const colorOf = (method) => METHOD_COLORS[methods.indexOf(method) % METHOD_COLORS.length];
const chosenImage = () => data.images[byId("image").selectedIndex];
const chosenResult = () => chosenImage().results[byId("result").selectedIndex];

// Maps the range of some values, with a margin, to the range from `start` to `end`.
function scale(values, start, end) {
  const low = Math.min(...values), high = Math.max(...values), margin = (high - low) * 0.08 || 1;
  const place = (value) => start + ((value - low + margin) / (high - low + 2 * margin)) * (end - start);
  return Object.assign(place, { ticks: [...new Set([0, 1, 2, 3].map((step) => low + ((high - low) * step) / 3))] });
}

function shape(parent, name, attributes, text = "") {
  const node = parent.appendChild(document.createElementNS(parent.namespaceURI, name));
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  return node;
}

function plot(svg, title, across, label, ticks) {
  const measure = byId("measure").value;
  const x = scale(data.rows.map(across), 45, 390), y = scale(data.rows.map((row) => row[measure]), 220, 5);
  svg.replaceChildren();
  for (const tick of y.ticks) {
    shape(svg, "path", { d: `M45 ${y(tick)}H390`, stroke: "#8884" });
    shape(svg, "text", { x: 40, y: y(tick) + 4, "text-anchor": "end" }, tick.toFixed(1));
  }
  for (const tick of ticks ?? x.ticks) shape(svg, "text", { x: x(tick), y: 236, "text-anchor": "middle" }, label(tick));
  shape(svg, "text", { x: 218, y: 255, "text-anchor": "middle" }, title);
  for (const method of methods) {
    const rows = data.rows.filter((row) => row.method === method);
    const points = rows.map((row) => [x(across(row)), y(row[measure])]);
    const size = methods.length - methods.indexOf(method); // Later ones are thinner, so that ties hide nothing.
    shape(svg, "polyline", { points: points.join(" "), fill: "none", stroke: colorOf(method), "stroke-width": 1.5 * size });
    points.forEach(([cx, cy], place) => {
      const dot = shape(svg, "circle", { cx, cy, r: 1 + 2 * size, fill: colorOf(method) });
      shape(dot, "title", {}, `${method}: ${rows[place][measure].toFixed(2)}`);
    });
  }
}

function drawPlots() {
  const bits = (row) => Math.log2(row.colors);
  plot(byId("by-colors"), "colours", bits, (tick) => Math.round(2 ** tick), new Set(data.rows.map(bits)));
  plot(byId("by-bytes"), "kB", (row) => row.bytes / 1000, (tick) => tick.toFixed(tick < 10 ? 1 : 0));
}

// `across` and `up` pick two of L*, a* and b*.
function drawCloud(canvas, across, up) {
  const { cloud } = chosenImage(), { entries } = chosenResult(), all = [...cloud, ...entries];
  const x = scale(all.map((dot) => dot[across]), 0, canvas.width), y = scale(all.map((dot) => dot[up]), canvas.height, 0);
  const pen = canvas.getContext("2d"), names = ["L*", "a*", "b*"];
  const fill = (color, ...box) => { pen.fillStyle = color; pen.fillRect(...box); };
  fill("#808080", 0, 0, canvas.width, canvas.height);
  for (const dot of cloud) fill(dot[3], x(dot[across]) - 2, y(dot[up]) - 2, 4, 4);
  for (const entry of entries) {
    pen.beginPath();
    pen.arc(x(entry[across]), y(entry[up]), entries.length > 64 ? 6 : 11, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: entry[3], strokeStyle: entry[0] > 50 ? "#000" : "#fff", lineWidth: 2 });
    pen.fill();
    pen.stroke();
  }
  Object.assign(pen, { fillStyle: "#fff", font: "26px system-ui" });
  pen.fillText(`${names[up]} against ${names[across]}`, 12, 32);
}

function drawErrors() {
  const canvas = byId("error-map"), { naturalWidth: width, naturalHeight: height } = byId("before");
  const pen = Object.assign(canvas, { width, height }).getContext("2d", { willReadFrequently: true });
  const [before, after] = ["before", "after"].map((id) => {
    pen.fillStyle = "#808080";
    pen.fillRect(0, 0, width, height);
    pen.drawImage(byId(id), 0, 0);
    return pen.getImageData(0, 0, width, height);
  });
  for (let at = 0; at < after.data.length; at += 4) {
    const gap = (channel) => before.data[at + channel] - after.data[at + channel];
    const heat = Math.hypot(gap(0), gap(1), gap(2)) / Math.sqrt(3) / ERROR_FOR_WHITE;
    after.data.set([heat * 765, heat * 765 - 255, heat * 765 - 510], at);
  }
  pen.putImageData(after, 0, 0);
}

// The split is a share of what is in view, so it stays put while a zoomed picture scrolls.
function placeSplit() {
  const stage = byId("stage"), viewer = byId("viewer");
  const edge = viewer.scrollLeft + (Math.min(viewer.clientWidth, stage.clientWidth) * byId("split").value) / 100;
  byId("before").style.clipPath = `inset(0 ${stage.clientWidth - edge}px 0 0)`;
}

function arrange() {
  const zoom = Number(byId("zoom").value), width = byId("before").naturalWidth;
  byId("stage").style.width = zoom ? `${zoom * width}px` : `min(100%, ${width}px)`;
  byId("stage").classList.toggle("zoomed", zoom > 0);
  byId("error-map").hidden = !byId("errors").checked;
  if (byId("errors").checked) drawErrors();
  placeSplit();
}

function showResult() {
  byId("before").src = chosenImage().original;
  byId("after").src = chosenResult().picture;
  byId("swatches").replaceChildren();
  for (const [, , , code, share] of chosenResult().entries) {
    shape(byId("swatches"), "span", { style: `background: ${code}`, title: `${code} ${(share * 100).toFixed(1)}%` });
  }
  drawCloud(byId("from-above"), 1, 2);
  drawCloud(byId("from-the-side"), 2, 0);
}

for (const method of methods) shape(byId("legend"), "span", { style: `color: ${colorOf(method)}` }, `● ${method}`);
byId("image").append(...data.images.map((image) => new Option(image.name)));
byId("result").append(...data.images[0].results.map((result) => new Option(result.title)));
byId("measure").onchange = drawPlots;
byId("image").onchange = byId("result").onchange = showResult;
byId("zoom").onchange = byId("errors").onchange = byId("before").onload = byId("after").onload = arrange;
byId("split").oninput = byId("viewer").onscroll = window.onresize = placeSplit;
drawPlots();
showResult();
