// The viewer. The form is its only state, and is kept in the page's address, so that Back and reloading restore it.

const ERROR_FOR_WHITE = 48, ERROR_TICKS = 4;
const SIDES = ["left", "right"];
const form = byId("view"), controls = form.elements, viewer = byId("viewer");
const panes = SIDES.map((side) => byId(`${side}-pane`));

const chosenImage = () => images[controls.image.value];
const nameOn = (side) => controls[side].selectedOptions[0].text;
// The original has no result.
const resultOn = (side) =>
  chosenImage().results.find((result) => result.method === controls[side].value && result.colors === +controls.colors.value);

function saveState() {
  history.replaceState(null, "", `#${new URLSearchParams(new FormData(form))}`);
}

function loadState() {
  const saved = new URLSearchParams(location.hash.slice(1));
  form.reset();
  for (const [name, value] of saved) {
    const control = controls.namedItem(name);
    if (control?.type === "checkbox") control.checked = true;
    else if (control?.type === "range" || [...(control?.options ?? [])].some((option) => option.value === value)) control.value = value;
  }
  showPictures();
  arrange();
}

function showPictures() {
  const image = chosenImage();
  SIDES.forEach((side, place) => {
    const result = resultOn(side), [picture, errorMap] = panes[place].children;
    picture.src = result?.picture ?? image.original;
    picture.hidden = controls.errors.checked && Boolean(result);
    errorMap.hidden = !picture.hidden;
    if (picture.hidden) drawErrors(errorMap, image.original, result.picture);
    byId(`${side}-tag`).textContent = nameOn(side);
    byId(`all-${side}`).textContent = `all ${nameOn(side)}`;
  });
  byId("error-scale").hidden = !controls.errors.checked;
  byId("cards").replaceChildren(...[...new Set(SIDES.map(resultOn))].filter(Boolean).map((result) => card(image, result)));
}

// Over grey, so that errors in alpha show too.
async function pixelsOf(address) {
  const picture = element("img", { src: address });
  await new Promise((loaded) => (picture.onload = loaded));
  const { naturalWidth: width, naturalHeight: height } = picture;
  const pen = element("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  Object.assign(pen, { fillStyle: "#808080" }).fillRect(0, 0, width, height);
  pen.drawImage(picture, 0, 0);
  return pen.getImageData(0, 0, width, height);
}

async function drawErrors(canvas, original, picture) {
  canvas.wanted = picture;
  const [before, map] = await Promise.all([original, picture].map(pixelsOf));
  if (canvas.wanted !== picture) return; // Another was chosen meanwhile.
  const after = map.data;
  for (let at = 0; at < after.length; at += 4) {
    let squares = 0;
    for (let channel = 0; channel < 3; channel++) squares += (before.data[at + channel] - after[at + channel]) ** 2;
    // Red rises over the first third of the scale, then green, then blue.
    const thirds = (3 * Math.sqrt(squares / 3)) / ERROR_FOR_WHITE;
    for (let channel = 0; channel < 3; channel++) after[at + channel] = 255 * (thirds - channel);
  }
  Object.assign(canvas, { width: map.width, height: map.height }).getContext("2d").putImageData(map, 0, 0);
}

// Sizes the panes, and keeps the middle of the view on the same spot of the picture.
function arrange() {
  const { width, height } = chosenImage(), zoom = +controls.zoom.value, beside = controls.beside.checked, [pane] = panes;
  const across = (pane.scrollLeft + pane.clientWidth / 2) / pane.scrollWidth;
  const down = (pane.scrollTop + pane.clientHeight / 2) / pane.scrollHeight;
  const paneWidth = zoom ? `${zoom * width}px` : `min(${width}px, ${(74 * width) / height}vh)`;
  viewer.style.width = `min(100%, ${beside ? `2 * ${paneWidth} + 4px` : paneWidth})`;
  viewer.style.setProperty("--picture-width", zoom ? paneWidth : "100%");
  viewer.style.setProperty("--aspect", `${width} / ${height}`);
  viewer.classList.toggle("zoomed", zoom > 0);
  viewer.classList.toggle("beside", beside);
  byId("divider").hidden = byId("slider").hidden = beside;
  placeDivider();
  scrollPanes(across * pane.scrollWidth - pane.clientWidth / 2, down * pane.scrollHeight - pane.clientHeight / 2);
}

function scrollPanes(left, top) {
  for (const pane of panes) pane.scrollTo(Math.round(left), Math.round(top));
}

function placeDivider() {
  viewer.style.setProperty("--split", `${controls.split.value}%`);
}

function moveDivider(event) {
  const box = viewer.getBoundingClientRect();
  controls.split.value = (100 * (event.clientX - box.left)) / box.width;
  placeDivider();
}

// A drag moves the divider, or else a zoomed picture. Fingers scroll a picture without help.
function startDrag(down) {
  const onDivider = down.target === byId("divider"), { scrollLeft, scrollTop } = panes[0];
  const onScrollBar = panes.includes(down.target);
  if (down.button || onScrollBar || (down.pointerType === "touch" && !onDivider)) return;
  const pan = (move) => scrollPanes(scrollLeft + down.clientX - move.clientX, scrollTop + down.clientY - move.clientY);
  const follow = onDivider || !(+controls.zoom.value || controls.beside.checked) ? moveDivider : pan;
  viewer.setPointerCapture(down.pointerId);
  viewer.onpointermove = follow;
  follow(down);
}

function endDrag() {
  viewer.onpointermove = null;
  saveState();
}

// The pane that is being scrolled leads. An echo from the other would cut a smooth scroll short.
function link(leader, follower) {
  leader.onscroll = () => {
    if (leader.echo === `${leader.scrollLeft} ${leader.scrollTop}`) return;
    follower.scrollTo(leader.scrollLeft, leader.scrollTop);
    follower.echo = `${follower.scrollLeft} ${follower.scrollTop}`;
    leader.echo = null;
  };
}

form.onchange = ({ target }) => {
  if (["image", "colors", "errors", ...SIDES].includes(target.name)) showPictures();
  arrange();
  saveState();
};
form.onsubmit = (event) => event.preventDefault();
controls.split.oninput = placeDivider;
viewer.onpointerdown = startDrag;
viewer.onlostpointercapture = endDrag;
link(...panes);
link(...[...panes].reverse());
window.onpageshow = window.onhashchange = loadState;

const ticks = Array.from({ length: ERROR_TICKS + 1 }, (_, step) => (ERROR_FOR_WHITE * step) / ERROR_TICKS);
const tickLabel = (level) => element("span", {}, level < ERROR_FOR_WHITE ? `${level}` : `${level}+`);
byId("error-scale").querySelector(".ticks").append(...ticks.map(tickLabel));
