// A card for each result in view: its own figures, its files, its swatches, and its entries among the image's colours.

const byId = (id) => document.getElementById(id);

function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

function card(image, result) {
  const section = document.importNode(byId("card").content.firstElementChild, true);
  const part = (selector) => section.querySelector(selector);
  const seed = result.seed === null ? "" : `, seed ${result.seed} (the most typical)`;
  const stem = `${image.name.replace(/^.*[\\/]|\.[^.]*$/g, "")}-${result.method}-${result.colors}`;
  part("h3").textContent = `${result.title}${seed}`;
  part(".figures").append(...result.figures.map(([title, text]) => element("span", {}, `${title} `, element("b", {}, text))));
  Object.assign(part(".save-picture"), { href: result.picture, download: `${stem}.png` });
  Object.assign(part(".save-palette"), { href: result.gpl, download: `${stem}.gpl` });
  part("button").onclick = async () => (part("[role=status]").textContent = await copyCodes(result.entries));
  part(".swatches").append(...result.entries.map(swatch));
  const [fromAbove, fromTheSide] = section.querySelectorAll("canvas");
  drawCloud(fromAbove, image.cloud, result.entries, 1, 2);
  drawCloud(fromTheSide, image.cloud, result.entries, 2, 0);
  return section;
}

function swatch({ hex, share, label }) {
  const chip = element("span", { className: "chip", style: `background: ${hex}` });
  const caption = `${(100 * share).toFixed(1)}%${label === null ? "" : `, class ${label}`}`;
  return element("li", {}, chip, element("code", {}, hex), caption);
}

async function copyCodes(entries) {
  try {
    await navigator.clipboard.writeText(entries.map((entry) => entry.hex).join(","));
    return "Copied.";
  } catch {
    return "The browser did not allow that. Select the codes below.";
  }
}

// Maps the range of some values, with a margin, to the range from `start` to `end`.
function scale(values, start, end) {
  const low = Math.min(...values), high = Math.max(...values), margin = (high - low) * 0.08 || 1;
  return (value) => start + ((value - low + margin) / (high - low + 2 * margin)) * (end - start);
}

// `across` and `up` pick two of L*, a* and b*.
function drawCloud(canvas, cloud, entries, across, up) {
  const all = [...cloud, ...entries.map((entry) => entry.lab)];
  const x = scale(all.map((dot) => dot[across]), 0, canvas.width), y = scale(all.map((dot) => dot[up]), canvas.height, 0);
  const pen = canvas.getContext("2d"), names = ["L*", "a*", "b*"];
  const fill = (color, ...box) => Object.assign(pen, { fillStyle: color }).fillRect(...box);
  fill("#808080", 0, 0, canvas.width, canvas.height);
  for (const dot of cloud) fill(dot[3], x(dot[across]) - 2, y(dot[up]) - 2, 4, 4);
  for (const { hex, lab } of entries) {
    pen.beginPath();
    pen.arc(x(lab[across]), y(lab[up]), entries.length > 64 ? 6 : 11, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: hex, strokeStyle: lab[0] > 50 ? "#000" : "#fff", lineWidth: 2 });
    pen.fill();
    pen.stroke();
  }
  Object.assign(pen, { fillStyle: "#fff", font: "26px system-ui" });
  pen.fillText(`${names[up]} against ${names[across]}`, 12, 32);
}
