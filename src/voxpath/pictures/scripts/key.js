// The key: a line for each thing that is drawn, with a box to hide it by.

const walkedPart = { name: "the part walked", colour: WALKED_COLOUR, isShown: true };

// Show each part as it is at first. Levels that are apart hide little, so then all parts show.
function showFirstParts(coding, isApart) {
  for (const part of coding.parts) {
    part.firstOpacity ??= part.opacity;
    part.isShown = isApart || part.firstOpacity > 0;
    part.opacity = isApart ? 1 : part.firstOpacity || 1;
  }
}

function fillKey(coding, changed) {
  byId("parts").replaceChildren();
  for (const part of coding.parts) {
    const codes = [0, 0.5, 1].map(share => part.first + share * (part.last - part.first));
    const colours = codes.map(code => `rgb(${colourOf(code, part, coding.scale)})`);
    const box = addToKey(part, `linear-gradient(to right, ${colours})`, changed);
    if (!picture.isFlat) addOpacity(part, box, changed);
  }
  if (route.points.length) addToKey(route, route.colour, changed);
  if (LAST_STEP > 0) addToKey(walkedPart, walkedPart.colour).style.visibility = "hidden";
  for (const end of picture.ends) addToKey(end, end.colour, changed);
}

function addToKey(part, background, changed) {
  const label = addTo(byId("parts"), "label", { className: "row" });
  const box = addTo(label, "input", { type: "checkbox", checked: part.isShown });
  box.onchange = () => {
    part.isShown = box.checked;
    changed();
  };
  addTo(label, "span", { className: "swatch" }).style.background = background;
  label.append(part.name);
  return box;
}

function addOpacity(part, box, changed) {
  const row = addTo(byId("parts"), "div", { className: "row" });
  addTo(row, "small", { textContent: "opacity" });
  const range = { type: "range", min: 0.05, max: 1, step: 0.05, value: part.opacity };
  const slider = addTo(row, "input", { ...range, ariaLabel: `Opacity of the ${part.name}` });
  slider.oninput = () => {
    part.opacity = slider.valueAsNumber;
    part.isShown = box.checked = true;
    changed();
  };
}
